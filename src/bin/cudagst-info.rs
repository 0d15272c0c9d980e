fn main() -> std::process::ExitCode {
    cudagst::info::main()
}
