#![no_main]

use tspec_fuzz::{Kind, load};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| load(Kind::Machine, "puml", bytes));
