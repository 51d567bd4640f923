//! The `gpufacts` binary.

fn main() {
    gpufacts::process::spare_address_space();
    #[cfg(any(target_os = "linux", windows))]
    {
        use gpufacts::process;
        use gpufacts::process::Program;
        if std::env::args_os().nth(1).is_some_and(|first| first == process::CHILD_ARGUMENT) {
            process::serve_parent();
        }
        process::set_program(Some(Program::ThisExecutable));
    }
    let library = include_bytes!(concat!(env!("OUT_DIR"), "/libgpufacts_watch.so"));
    let injection = gpufacts_cli::Injection::Embedded(library);
    gpufacts::process::exit_now(gpufacts_cli::run(std::env::args_os().skip(1), injection))
}
