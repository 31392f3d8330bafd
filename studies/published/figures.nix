# Turns a paper's table, written as it is printed, into one figure for each of our platforms and metrics.
let
  inherit (builtins) concatLists concatMap elemAt genList isList length;
in
rec {
  # A column says whose figure it is, and which of our platforms it belongs beside.
  column = hardware: theirs: platforms: { inherit hardware theirs platforms; };

  # A row is its metrics, and a cell for each column: a percentage of native, a range of them, or null.
  row = benchmark: metrics: cells: { inherit benchmark metrics cells; };

  # A time that is some percent shorter or longer than bare metal's, as a percentage of its performance.
  shorter = percent: 10000.0 / (100 - percent);
  longer = percent: shorter (-percent);

  table = source: columns: concatMap ({ benchmark, metrics, cells }:
    assert length cells == length columns;
    concatLists (genList (index: cell source (elemAt columns index) benchmark metrics (elemAt cells index)) (length cells)));

  cell = source: { hardware, theirs, platforms }: benchmark: metrics: value:
    let
      range = if isList value then value else [ value value ];
      figure = platform: metric: { inherit source hardware theirs platform benchmark metric; low = elemAt range 0; high = elemAt range 1; };
    in
    if value == null then [ ] else concatMap (platform: map (figure platform) metrics) platforms;
}
