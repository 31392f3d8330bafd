from compare import differences

HEADER = "platform,benchmark,metric,round,value\n"


def test_the_last_digit_a_lost_value_and_a_new_one_are_all_differences(tmp_path):
    (tmp_path / "expected.csv").write_text(HEADER + "a,x,m,1,0.10000000000000001\na,same,m,1,5\na,lost,m,1,2\n")
    (tmp_path / "samples.csv").write_text(HEADER + "a,x,m,1,0.10000000000000002\na,same,m,1,5\na,new,m,1,3\n")
    table = [line.split() for line in differences(tmp_path / "expected.csv", tmp_path)]
    assert table[0] == ["metric", "before", "after"]
    assert [(row[1], *row[-2:]) for row in table[1:-1]] == [
        ("lost", "2", "absent"),
        ("new", "absent", "3"),
        ("x", "0.10000000000000001", "0.10000000000000002"),
    ]
    assert differences(tmp_path / "samples.csv", tmp_path) == []
