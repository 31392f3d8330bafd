from tare_runner.parsers import ParseError


def parse(text):
    if not text.strip().isdigit():
        raise ParseError("there is no score")
    return {"score": int(text), "share": 1}


def details(text):
    return {"printed": text.strip()}


def distributions(text):
    return {"score": [[int(text), 1]]}
