from support import swarmhooks


def test_the_demo_shows_the_whole_loop_and_leaves_nothing_behind(tmp_path, home):
    result = swarmhooks("demo", cwd=tmp_path, env={"TMPDIR": str(tmp_path), "SWARMHOOKS_OFF": "1"}, cold=True)
    assert (result.code, result.err) == (0, "")
    shown = (
        "Request: Let cooks",
        "[in progress] Round eggs",
        "Failing when last run: pytest",
        "left unfinished work",
        "The work to go on with",
        "Current task: 2.4",
        "swallowed-error at",
        "force-push",
        "Current task: 2.5",
        '"lesson":"Weight the',
    )
    places = [result.out.index(text) for text in shown]
    assert places == sorted(places)
    assert list(tmp_path.iterdir()) == []
    assert {path.name for path in home.iterdir()} <= {".cache"}
