"""A version's page tells its owner what runs, and what may be a mistake."""

from arena.service.scheduling.agendas import Requests
from tests.sandbox.uploads import BOT, zip_of
from tests.web.world import OTHER, OWNER


def test_warnings_from_packing_and_from_building_are_both_kept(world, tmp_path):
    script = BOT.replace("run(Lowest())", 'if __name__ == "__main__":\n    run(Lowest())')
    files = {"bot.py": script, "<b>.py": script, "requirements.txt": "pywin32"}
    upload = zip_of(tmp_path / "fox.zip", files | {"zzzz": ""}).read_bytes().replace(b"zzzz", "веса".encode("cp866"))
    owner = world.site.client(OWNER)
    assert len(owner.post("/api/v1/submissions", params={"name": "fox"}, content=upload).json()["warnings"]) == 2
    world.contest.run(Requests())

    version = owner.get("/api/v1/bots/fox/versions/1").json()
    assert (version["accepted"], version["command"], len(version["warnings"])) == (True, ["python", "bot.py"], 3)
    page = owner.get("/bots/fox/versions/1").text
    expected = ["<code>python bot.py</code> with no", "names are not UTF-8", "&lt;b&gt;.py also calls", "pywin32"]
    assert [text for text in expected if text not in page] == []
    assert "pywin32" not in world.site.client(OTHER).get("/api/v1/bots/fox/versions/1").text
