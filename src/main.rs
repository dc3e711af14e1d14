fn main() {
    // Exiting outright spares the wait for a solver that was told to stop.
    std::process::exit(tspec::cli::main() as i32);
}
