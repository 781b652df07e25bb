dtmc
const int N; const int K;
formula x = left>0 ? 1 : 0;
formula y = right/(N-wire);
formula lit = x*0.02 + (1-x)*0.98;
module nand
  stage : [0..2*K]; wire : [0..N]; left : [0..N]; right : [0..N]; high : [0..N];
  [] wire<N & stage=0 -> 0.81*0.02+0.19*0.98:(wire'=wire+1) & (high'=high+1) + 0.81*0.98+0.19*0.02:(wire'=wire+1);
  [] wire<N & stage>0 ->
      y*lit:(wire'=wire+1) & (left'=left-x) & (right'=right-1) & (high'=high+1)
    + y*(1-lit):(wire'=wire+1) & (left'=left-x) & (right'=right-1)
    + (1-y)*0.98:(wire'=wire+1) & (left'=left-x) & (high'=high+1)
    + (1-y)*0.02:(wire'=wire+1) & (left'=left-x);
  [] wire=N & stage<2*K -> (stage'=stage+1) & (wire'=0) & (left'=high) & (right'=high) & (high'=0);
  [] wire=N & stage=2*K -> true;
endmodule
label "win" = wire=N & stage=2*K & high<N/10;
