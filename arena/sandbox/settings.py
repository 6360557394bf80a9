"""The `[sandbox]` table of arena.toml."""

from pydantic import Field

from arena.records.base import Record

MB = 1024 * 1024


class Runtime(Record):
    """Libraries that the operator installs once, for any bot that names them in its bot.toml."""

    packages: tuple[str, ...] = Field(default=(), description="Requirements, such as torch==2.8.0")
    base_image: str | None = Field(default=None, description="An image with Python, in place of the usual base")
    package_index: str | None = Field(default=None, description="An index for these packages alone")


class SandboxSettings(Record):
    max_packed_mb: int = Field(default=100, ge=1, description="An upload, compressed")
    max_unpacked_mb: int = Field(default=500, ge=1, description="An upload's files")
    max_files: int = Field(default=10_000, ge=1, description="Files in an upload")
    max_image_mb: int = Field(default=2_048, ge=1, description="An image archive, and any image's files")
    max_requirements_mb: int = Field(default=1_024, ge=1, description="What requirements.txt installs")

    base_image: str | None = Field(default=None, description="An image with Python; the official slim one if absent")
    container_runtime: str | None = Field(default=None, description="Such as runsc, for gVisor")
    runtimes: dict[str, Runtime] = Field(default_factory=dict)

    package_index: str | None = Field(default=None, description="An index's URL; pip's own setting if absent")
    package_folder: str | None = Field(default=None, description="A folder of wheels, used in place of an index")

    build_dockerfiles: bool = Field(default=True, description="Whether bots may bring a Dockerfile")
    build_seconds: int = Field(default=600, ge=1, description="Time for a Dockerfile or for requirements.txt")
    build_memory_mb: int = Field(default=2_048, ge=16, description="Memory for each step of a Dockerfile")
    build_cpus: float = Field(default=2.0, ge=0.1, description="Processor cores for each step of a Dockerfile")
    build_disk_mb: int = Field(default=4_096, ge=1, description="What a Dockerfile's steps may write")
    build_network: bool = Field(default=False, description="Whether a Dockerfile's steps have a network")
    build_images: tuple[str, ...] = Field(
        default=("docker.io/*",), description="Patterns for the public images that a Dockerfile may use"
    )
    private_build_images: tuple[str, ...] = Field(
        default=(), description="Patterns for those that it may use though they are only here, or need a login"
    )

    @property
    def max_upload_bytes(self) -> int:
        """The most that is worth receiving before it is known whether an upload is an image archive."""
        return max(self.max_packed_mb, self.max_image_mb) * MB
