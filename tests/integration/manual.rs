//! Holds the manual to the program. `TSPEC_UPDATE=1` rewrites the page that is generated.

use std::fs;

use crate::common::{blocks, check, rendered};
use tspec::Format;
use tspec::internal::{Code, GROUPS};

#[test]
fn each_code_has_an_example_that_gives_it() {
    for &code in Code::ALL {
        let blocks = blocks(code.explanation());
        let [("tspec", source), others @ ..] = &blocks[..] else {
            panic!("docs/errors.md has no example for {code:?}")
        };
        let others: Vec<(&str, &str)> = others
            .iter()
            .map(|(heading, text)| (heading.trim_start_matches("text "), *text))
            .collect();
        let report = check(source, &others);
        assert_eq!(
            report.diagnostics.iter().map(|diagnostic| diagnostic.code).collect::<Vec<_>>(),
            [code],
            "{source}"
        );
        insta::assert_snapshot!(
            code.as_str(),
            format!("{source}---\n{}", rendered(&report, Format::Pretty))
        );
    }
    assert_eq!(include_str!("../../docs/errors.md").matches("\n## ").count(), Code::ALL.len());
}

#[test]
fn the_page_of_built_ins_is_their_table() {
    let mut page = String::from(
        "# Built-ins\n\nThis page is generated from the table in `src/builtins`. `T` is any type, and `?` marks an optional\n\
         argument. Where one name has several entries, the first that fits is taken. `load` is described in\n[formats](formats.md).\n",
    );
    for (group, builtins) in GROUPS {
        page += &format!("\n## {group}\n\n| Written | Meaning |\n|---|---|\n");
        for builtin in *builtins {
            page += &format!(
                "| `{}` | {} |\n",
                builtin.to_string().replace('|', "\\|"),
                builtin.doc.replace('|', "\\|")
            );
        }
    }
    if std::env::var_os("TSPEC_UPDATE").is_some() {
        fs::write("docs/builtins.md", &page).unwrap();
    }
    assert!(
        fs::read_to_string("docs/builtins.md").unwrap() == page,
        "run `TSPEC_UPDATE=1 cargo test manual`"
    );
}
