# The forms of a paper's claims. Each says where a ratio of performances must lie, in percent, for the claim to hold.
let
  # A difference of less than this many percent is not taken for one.
  least = 1;
  listOf = value: if builtins.isList value then value else [ value ];
  number = value: builtins.head (builtins.match "(.*[^0.]|[0-9]*)[.]?0*" (toString (value + 0.0)));
in
rec {
  # `measure` is a benchmark and its metrics, and `ratio` one of the forms below.
  claim = source: text: measure: ratio: { inherit source text; benchmark = builtins.head measure; metrics = builtins.tail measure; } // ratio;

  ratioOf = of: against: { of = listOf of; against = listOf against; };

  # A sign, or an order.
  slower = of: against: published: ratioOf of against // { inherit published; high = 100 - least; };
  faster = of: against: published: ratioOf of against // { inherit published; low = 100 + least; };

  # A size. Machines differ, so the loss may be a third smaller or larger than any that was published.
  loses = of: against: from: to: ratioOf of against // {
    published = if from == to then "loses ${number from}%" else "loses ${number from} to ${number to}%";
    low = 100 - to * 4 / 3.0;
    high = 100 - from * 2 / 3.0;
  };

  # That there is no cost to speak of.
  within = percent: of: against: published: ratioOf of against // { inherit published; low = 100 - percent; high = 100 + percent; };

  onRealLink = ratio: ratio // { needsLink = true; };
  withCgroups = ratio: ratio // { needsCgroups = true; };
  differing = differs: ratio: ratio // { inherit differs; };
}
