fn main() {
    // Exiting outright spares the wait for a solver that was told to stop.
    std::process::exit(tspec::internal::main() as i32);
}
