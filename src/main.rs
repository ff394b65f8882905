fn main() -> std::process::ExitCode {
    selten::cli::main()
}
