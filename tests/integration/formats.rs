//! What `eval` writes, `load` and `import` read back, whatever the names are.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use fastrand::Rng;
use tspec::eval::Session;
use tspec::report::export::{self, Export};
use tspec::source::MemoryFiles;
use tspec::theory::Symbol;
use tspec::theory::machine::Machine;
use tspec::value::{Set, Value};

/// Pieces of names that some format or spreadsheet takes for syntax.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "a", "B", "é", "日本", "0", "01", "0.5", "1/2", " ", "\t", "\n", "\r", "\"", "'", "\\", "\\n", ",", ";", "/",
    " / ", "|", "#", "# ", "=", "-", "+", "@", "(", ")", "<", ">", "&amp;", "{", "_", ":", "->", "state",
    "node", "__start", "sep=", "test", "input", "output", "\u{a0}", "\u{202e}", "\u{feff}",
];

fn names(rng: &mut Rng) -> Vec<String> {
    let count = rng.usize(1..=4);
    let mut name = || (0..rng.usize(1..=3)).map(|_| *rng.choice(PIECES).unwrap()).collect();
    Vec::from_iter((0..count).map(|_| name()).collect::<BTreeSet<String>>())
}

/// A machine as JSON. Unless it is `total`, it may be partial and nondeterministic.
fn random_machine(rng: &mut Rng, total: bool) -> String {
    let [states, inputs, outputs] = [(); 3].map(|()| names(rng));
    let mut rows = Vec::new();
    for (source, input) in states.iter().flat_map(|s| inputs.iter().map(move |input| (s, input))) {
        for _ in 0..if total { 1 } else { rng.u8(0..3) } {
            rows.push([source, input, rng.choice(&outputs).unwrap(), rng.choice(&states).unwrap()]);
        }
    }
    let initial = rng.choice(&states);
    serde_json::json!({
        "initial": initial, "states": states, "inputs": inputs, "outputs": outputs, "transitions": rows
    })
    .to_string()
}

fn evaluate(files: &Arc<MemoryFiles>, spec: &str, expression: &str) -> Value {
    files.write("spec.tspec", spec);
    let result = Session::new(files.clone()).evaluate(expression, Some(Path::new("spec.tspec")));
    result.value.unwrap_or_else(|| panic!("{:#?}", result.report))
}

/// Writes `Copy` as a file and gives its name, unless the format refuses and points to JSON.
fn save(files: &MemoryFiles, value: &Value, format: Export) -> Option<String> {
    let (path, mut bytes) = (format!("copy.{format:?}").to_lowercase(), Vec::new());
    if let Err(error) = export::write(value, "Copy", format, &mut bytes) {
        assert!(matches!(format, Export::Csv | Export::Tsv), "{error}");
        assert!(error.to_string().to_lowercase().contains("json"), "{error}");
        return None;
    }
    files.write(&path, bytes);
    Some(path)
}

/// All of a machine but the order of its states.
fn content(value: &Value) -> impl PartialEq + std::fmt::Debug {
    let Value::Machine(model) = value else { panic!("{value:?}") };
    let machine: &Machine = &model.machine;
    let (states, inputs, outputs) = (machine.states(), machine.inputs(), machine.outputs());
    let rows = machine
        .transitions()
        .map(|t| [&states[t.source], &inputs[t.input], &outputs[t.output], &states[t.target]]);
    let sets = (BTreeSet::from_iter(states.iter()), BTreeSet::from_iter(rows));
    (&states[machine.initial()], inputs, outputs, sets)
}

fn tests(value: &Value) -> BTreeSet<Vec<Symbol>> {
    let Some(Set::Words(set)) = value.as_set() else { panic!("{value:?}") };
    set.words.iter().map(|word| set.alphabet.spell(&word)).collect()
}

#[test]
fn machines_come_back_as_they_were() {
    let mut tables = 0;
    for seed in 0..400 {
        let files = Arc::new(MemoryFiles::default());
        files.write("m.json", random_machine(&mut Rng::with_seed(seed), seed % 2 == 0));
        let original = evaluate(&files, r#"machine M = load("m.json");"#, "M");
        for format in [Export::Tspec, Export::Dot, Export::Json, Export::Tsv, Export::Csv] {
            let Some(path) = save(&files, &original, format) else { continue };
            tables += usize::from(format == Export::Csv);
            let spec = match format {
                Export::Tspec => format!("import {path:?};"),
                _ => format!("machine Copy = load({path:?});"),
            };
            assert_eq!(content(&evaluate(&files, &spec, "Copy")), content(&original), "{format:?}");
        }
    }
    assert!(tables > 20, "only {tables} machines were written as tables");
}

#[test]
fn suites_come_back_as_they_were_with_or_without_their_machine() {
    let machine = r#"machine M = load("m.json");"#;
    let mut tables = 0;
    for seed in 0..200 {
        let files = Arc::new(MemoryFiles::default());
        files.write("m.json", random_machine(&mut Rng::with_seed(seed), true));
        let tests_of = "exactly(M.inputs, 1) | exactly(M.inputs, 3)";
        let spec = format!("{machine} let Plain = {tests_of}; suite Tied for M = Plain;");
        for original in ["Plain", "Tied"].map(|name| evaluate(&files, &spec, name)) {
            for format in [Export::Tspec, Export::Json, Export::Tsv, Export::Csv] {
                let Some(path) = save(&files, &original, format) else { continue };
                tables += usize::from(format == Export::Tsv);
                let specs = match format {
                    Export::Tspec => vec![format!("import {path:?};")],
                    _ => vec![
                        format!("{machine} suite Copy for M = load({path:?});"),
                        format!(
                            "let same(T: Set<Seq<Symbol>>) = T; let Copy = same(load({path:?}));"
                        ),
                    ],
                };
                for spec in specs {
                    assert_eq!(tests(&evaluate(&files, &spec, "Copy")), tests(&original), "{spec}");
                }
            }
        }
    }
    assert!(tables > 20, "only {tables} suites were written as lines");
}

#[test]
fn doubtful_rows_of_a_transition_list_get_a_note_or_an_error() {
    let read = |rows: &str| {
        let text = format!("Target;Source;Input;Output\r\nb;a;x;'=1\r\n{rows}");
        tspec::formats::read_machine(&text, "csv", None)
    };
    assert!(read("a;b;x;0\r\n").unwrap().machine.outputs().contains("=1"));
    assert!(read("a;B;x;0\r\n").unwrap().notes[0].contains(r#""b" and "B""#));
    assert!(read(";Total;;\r\n").unwrap().notes[0].contains("`Total` is taken for a state"));
    assert!(read("a;b;;0\r\n").unwrap_err().message.contains("no input"));
    assert!(read(";b\r\n").unwrap_err().message.contains("not a transition"));
}
