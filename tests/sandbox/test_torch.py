import pytest

from arena.records.errors import SubmissionError
from arena.sandbox import SandboxSettings
from arena.sandbox.bundles.executables import Platform
from arena.sandbox.packages import installing
from arena.sandbox.packages.requirements import RequirementsReader
from arena.sandbox.packages.target import TargetPlatform


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Gives what pip would be asked for."""
    monkeypatch.setattr(installing, "install_wheels", lambda wanted, *_: wanted)

    def install(text, processor="amd64", **settings):
        reader = RequirementsReader("requirements.txt", lambda path: None)
        reader.add_file("requirements.txt", text.encode())
        target = TargetPlatform(Platform("linux", processor), "3.12.1", 36)
        return installing.RequirementsInstaller(reader.result(), target, SandboxSettings(**settings)).install(
            tmp_path, ()
        )

    return install


@pytest.mark.parametrize("text", ["torch==2.8.0+cpu", "-i https://download.pytorch.org/whl/cpu\nTorch", "sb3_contrib"])
def test_torch_is_refused_before_any_download_with_a_way_forward(install, text):
    with pytest.raises(SubmissionError, match=r"over the limit of 1,024 MB.*--from sb3"):
        install(text)


@pytest.mark.parametrize("where", [{"processor": "arm64"}, {"package_folder": "wheels"}, {"max_requirements_mb": 9000}])
def test_it_is_tried_where_it_may_fit(install, where):
    assert install("torch==2.8.0+cpu", **where) == ["torch==2.8.0"]
