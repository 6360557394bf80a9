//! Compiles the protocol with protox, a protobuf compiler in Rust, so that nobody needs `protoc`.

const FOLDER: &str = "../../proto";
const FILE: &str = "president_v1.proto";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed={FOLDER}/{FILE}");
    prost_build::compile_fds(protox::compile([FILE], [FOLDER])?)?;
    Ok(())
}
