"""What the SQLite shell prints for query.sql."""

from tare_runner.parsers import NUMBER, Metrics, ParseError, only_match, proof, proven

details = proof


def parse(text: str) -> Metrics:
    if not (timed := only_match(rf"^Run Time: real {NUMBER}", text)):
        raise ParseError("SQLite printed no time")
    proven(text)
    return {"time": float(timed[1])}
