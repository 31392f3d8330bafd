"""What the SQLite shell prints for query.sql, or for the part of it in slice.sql."""

from tare_runner.parsers import NUMBER, Metrics, ParseError, only_match, proof, proven

details = proof


def parse(text: str) -> Metrics:
    if not (timed := only_match(rf"^Run Time: real {NUMBER}", text)):
        raise ParseError("SQLite printed no time")
    return {"time": float(timed[1]) * proven(text).get("parts", 1)}
