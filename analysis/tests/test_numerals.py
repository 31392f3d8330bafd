from tare_analysis.numerals import percent


def test_a_percentage_keeps_its_trailing_zeros():
    written = [percent(value) for value in (0.092, 0.7, 1.002, 9.99, 100, 1234.5)]
    assert written == ["0.092", "0.70", "1.0", "10.0", "100.0", "1234"]
