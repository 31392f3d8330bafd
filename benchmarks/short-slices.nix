# The slices of a program that only computes, and takes its loops as its argument.
# A slice should last about 30 ms, since the cold start of its process takes 0.15 ms.
program: loops: {
  seconds = 0.6;
  turns = 20;
  # An engine's daemon is still busy with the command that it has relayed. Beside it, Docker seems to cost 2%.
  command = [ "sh" "-c" "sleep 0.005; exec ${program} $loops" ];
  parameters = { inherit loops; };
}
