//! `tspec fmt` on real files. The layout itself is tested beside the formatter.

use std::fs;
use std::process::Stdio;

use crate::common::Folder;

const UNTIDY: &str = "// größe\nlet  a={1,2};\n";
const TIDY: &str = "// größe\nlet a = { 1, 2 };\n";

#[test]
fn the_examples_are_formatted() {
    let examples = concat!(env!("CARGO_MANIFEST_DIR"), "/examples");
    assert_eq!(Folder::with(&[]).run(&["fmt", "--check", examples]), (0, String::new()));
}

#[test]
fn only_sound_files_that_need_it_are_written() {
    let broken = "let  a = ;\n";
    let files = [("a.tspec", broken), ("b/c.tspec", UNTIDY), ("d.tspec", TIDY), ("e.txt", UNTIDY)];
    let folder = Folder::with(&files);
    let tidy = fs::File::options().write(true).open(folder.path().join("d.tspec")).unwrap();
    tidy.set_modified(std::time::UNIX_EPOCH).unwrap();

    let (status, diff) = folder.run(&["fmt", "--check", "b", "d.tspec"]);
    assert!(status == 1 && diff.contains("\n+ let a = { 1, 2 };\n"), "{diff}");
    assert_eq!(folder.run(&["fmt", "--check"]).0, 2);
    assert_eq!(folder.read("b/c.tspec"), UNTIDY);

    let (status, output) = folder.run(&["fmt", "missing.tspec", "."]);
    assert_eq!(status, 2);
    assert!(output.contains("missing.tspec: there is no such file"), "{output}");
    assert!(output.contains("error[E0101]") && output.contains("a.tspec:1:10"), "{output}");
    assert_eq!(files.map(|file| folder.read(file.0)), [broken, TIDY, TIDY, UNTIDY]);
    let modified = fs::metadata(folder.path().join("d.tspec")).unwrap().modified().unwrap();
    assert_eq!(modified, std::time::UNIX_EPOCH);
}

#[test]
fn a_file_keeps_its_encoding_and_line_ends() {
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    };
    let saved = |text: &str| {
        let crlf = text.replace('\n', "\r\n");
        let marked = format!("\u{feff}{text}").into_bytes();
        [utf16(&crlf, u16::to_le_bytes), utf16(text, u16::to_be_bytes), marked, crlf.into_bytes()]
    };
    // Latin-1, and UTF-16 with half a surrogate pair in a comment.
    let lossy = [
        b"show  1; // \xe9".into(),
        [utf16("show  1; //", u16::to_le_bytes), vec![0, 0xd8]].concat(),
    ];
    let sound = saved(UNTIDY).into_iter().zip(saved(TIDY)).map(|(old, new)| (old, new, 0));
    let folder = Folder::with(&[]);
    for (old, new, status) in sound.chain(lossy.map(|bytes| (bytes.clone(), bytes, 2))) {
        folder.write("a.tspec", old);
        assert_eq!(folder.run(&["fmt"]).0, status);
        assert_eq!(fs::read(folder.path().join("a.tspec")).unwrap(), new);
    }
}

#[test]
fn standard_input_goes_to_standard_output() {
    let run = |arguments: &[&str], text: &str| {
        let folder = Folder::with(&[("input", text)]);
        let input = Stdio::from(fs::File::open(folder.path().join("input")).unwrap());
        let output = folder.command(arguments).stdin(input).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8(output.stdout).unwrap())
    };
    assert_eq!(run(&["fmt", "-"], UNTIDY), (0, TIDY.into()));
    assert_eq!(run(&["fmt", "-"], TIDY), (0, TIDY.into()));
    assert_eq!(run(&["fmt", "-"], "let"), (2, String::new()));
    assert_eq!(run(&["fmt", "--check", "-"], TIDY), (0, String::new()));
    assert_eq!(run(&["fmt", "--check", "-"], UNTIDY).0, 1);
}
