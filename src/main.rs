//! `drape`: the sandbox and its command line.

fn main() -> std::process::ExitCode {
    bevy_drape::drape_main()
}
