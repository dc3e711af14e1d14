//! Times `tspec fmt` on long and on deep specs, at two sizes: `cargo bench --bench formatting`.

use std::process::Command;
use std::time::Instant;

fn main() {
    // A start, a part that is repeated, a middle, another such part, and an end.
    let shapes = [
        ("lines of declarations", ["", "let  x = f({[a,b],[c]}, k: 1); // note\n", "", "", ""]),
        ("transitions", ["machine M { state s {", "a/b->s;\n", "}}", "", ""]),
        ("terms of a sum", ["show ", "1+", "1;", "", ""]),
        ("nested sets", ["show ", "{", "1", "}", ";"]),
        ("nested conditions", ["show ", "if ", "a", " then b else c", ";"]),
        ("comments", ["show ", "/* c */", "1;", "", ""]),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("spec.tspec");
    for (name, [start, before, middle, after, end]) in shapes {
        for count in [100_000, 1_000_000] {
            let text = [start, &before.repeat(count), middle, &after.repeat(count), end].concat();
            std::fs::write(&path, text).unwrap();
            let started = Instant::now();
            let status = Command::new(env!("CARGO_BIN_EXE_tspec")).arg("fmt").arg(&path).status();
            assert!(status.unwrap().success());
            println!("{count:>9} {name:<22} {:>8.3} s", started.elapsed().as_secs_f64());
        }
    }
}
