dtmc
const int GOAL;
module race
  l : [0..GOAL+2]; b : [0..GOAL+1]; s : [0..3];
  [] l<GOAL & b<GOAL -> 0.5:(l'=l+(s=3?3:1)) & (s'=min(s+1,3)) + 0.2:(b'=b+2) & (s'=0) + 0.3:(b'=b+1) & (s'=0);
  [] l>=GOAL | b>=GOAL -> true;
endmodule
label "win" = l>=GOAL;
