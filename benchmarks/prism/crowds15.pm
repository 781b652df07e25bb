dtmc
const int MESSAGES;
module crowds
  sent : [0..MESSAGES]; holder : [0..14];
  c0 : [0..MESSAGES]; c1 : [0..MESSAGES]; c2 : [0..MESSAGES]; c3 : [0..MESSAGES]; c4 : [0..MESSAGES];
  c5 : [0..MESSAGES]; c6 : [0..MESSAGES]; c7 : [0..MESSAGES]; c8 : [0..MESSAGES]; c9 : [0..MESSAGES];
  c10 : [0..MESSAGES]; c11 : [0..MESSAGES]; c12 : [0..MESSAGES]; c13 : [0..MESSAGES]; c14 : [0..MESSAGES];
  [] sent<MESSAGES -> 0.909*0.2:(sent'=sent+1) & (holder'=0)
    + 0.909*0.8/15:(holder'=0) + 0.909*0.8/15:(holder'=1) + 0.909*0.8/15:(holder'=2)
    + 0.909*0.8/15:(holder'=3) + 0.909*0.8/15:(holder'=4) + 0.909*0.8/15:(holder'=5)
    + 0.909*0.8/15:(holder'=6) + 0.909*0.8/15:(holder'=7) + 0.909*0.8/15:(holder'=8)
    + 0.909*0.8/15:(holder'=9) + 0.909*0.8/15:(holder'=10) + 0.909*0.8/15:(holder'=11)
    + 0.909*0.8/15:(holder'=12) + 0.909*0.8/15:(holder'=13) + 0.909*0.8/15:(holder'=14)
    + 0.091:(sent'=sent+1) & (holder'=0)
      & (c0'=c0+(holder=0?1:0)) & (c1'=c1+(holder=1?1:0)) & (c2'=c2+(holder=2?1:0))
      & (c3'=c3+(holder=3?1:0)) & (c4'=c4+(holder=4?1:0)) & (c5'=c5+(holder=5?1:0))
      & (c6'=c6+(holder=6?1:0)) & (c7'=c7+(holder=7?1:0)) & (c8'=c8+(holder=8?1:0))
      & (c9'=c9+(holder=9?1:0)) & (c10'=c10+(holder=10?1:0)) & (c11'=c11+(holder=11?1:0))
      & (c12'=c12+(holder=12?1:0)) & (c13'=c13+(holder=13?1:0)) & (c14'=c14+(holder=14?1:0));
  [] sent=MESSAGES -> true;
endmodule
label "win" = c0>1;
