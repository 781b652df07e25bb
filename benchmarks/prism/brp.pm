dtmc
const int CHUNKS; const int RETRIES;
module brp
  sent : [0..CHUNKS]; failures : [0..RETRIES+1];
  [] sent<CHUNKS & failures<=RETRIES -> 0.98*0.99:(sent'=sent+1) & (failures'=0) + 1-0.98*0.99:(failures'=failures+1);
  [] sent=CHUNKS | failures>RETRIES -> true;
endmodule
label "win" = failures>RETRIES;
