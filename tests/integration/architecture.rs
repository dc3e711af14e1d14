//! The imports keep to the layers of the manual's table, and no modules import each other.

use std::collections::{BTreeMap, BTreeSet};

use crate::common::texts_in;

/// Its files define one recursive type.
const RECURSIVE: &str = "value";

type Path = Vec<String>;
type Graph = BTreeMap<Path, BTreeSet<Path>>;

#[test]
fn the_sources_keep_to_the_architecture() {
    let rows = include_str!("../../docs/architecture.md").lines();
    let layers = rows.filter_map(|row| Some(row.strip_prefix("| `")?.split_once("/` |")?.0));
    let layers = Vec::from_iter(layers.filter(|&layer| layer != "src"));
    assert_eq!(breaches(&layers, &texts_in("src")), [""; 0]);
}

#[test]
fn each_kind_of_breach_is_found() {
    let sources = [
        ("low/mod.rs", "pub use a::{A, Other};"),
        ("low/a.rs", "use super::{b::{self, B}, c};"),
        ("low/b.rs", "use super::A; // use crate::high;"),
        ("low/c.rs", "fn f() { crate::high::g() }"),
        ("high.rs", ""),
        ("stray.rs", ""),
    ];
    let expected = [
        "low imports high, a later layer",
        "low/a is in a cycle",
        "low/b is in a cycle",
        "stray is in no layer",
    ];
    let sources = sources.map(|(file, text)| (file.into(), text.into()));
    assert_eq!(breaches(&["low", "high"], &sources), expected);
}

fn breaches(layers: &[&str], sources: &[(String, String)]) -> Vec<String> {
    let (graph, mut breaches) = (dependencies(&imports(sources)), Vec::new());
    let rank = |layer: &String| layers.iter().position(|listed| listed == layer);
    for (module, needs) in &graph {
        if let [layer] = &module[..] {
            let later = needs.iter().filter(|need| rank(&need[0]) > rank(layer));
            match rank(layer) {
                None => breaches.push(format!("{layer} is in no layer")),
                _ => breaches
                    .extend(later.map(|n| format!("{layer} imports {}, a later layer", n[0]))),
            }
            continue;
        }
        let (mut reached, mut pending) = (BTreeSet::new(), Vec::from_iter(needs));
        while let Some(next) = pending.pop() {
            pending.extend(graph[next].iter().filter(|&need| reached.insert(need)));
        }
        if reached.contains(module) && module[0] != RECURSIVE {
            breaches.push(format!("{} is in a cycle", module.join("/")));
        }
    }
    breaches
}

/// For each module, the siblings that it or a module inside it draws on.
fn dependencies(imports: &Graph) -> Graph {
    let modules = imports.keys().filter(|module| !module.is_empty());
    let mut graph = Graph::from_iter(modules.map(|module| (module.clone(), BTreeSet::new())));
    for (module, paths) in imports {
        for home in paths.iter().map(|path| home(path, imports)) {
            if let Some(fork) = module.iter().zip(home).position(|(own, other)| own != other) {
                graph.entry(module[..=fork].into()).or_default().insert(home[..=fork].into());
            }
        }
    }
    graph
}

/// The module that defines what a path names, behind any re-exports.
fn home<'p>(path: &'p Path, imports: &'p Graph) -> &'p [String] {
    let depth = (0..=path.len()).rfind(|&end| imports.contains_key(&path[..end])).unwrap_or(0);
    let mut own = imports.get(&path[..depth]).into_iter().flatten();
    let origin =
        own.find(|&other| other.last() == path.get(depth) && !other.starts_with(&path[..=depth]));
    origin.map_or(&path[..depth], |origin| home(origin, imports))
}

/// For each module, the paths into the crate that it spells outside its tests and comments.
fn imports(sources: &[(String, String)]) -> Graph {
    let modules = sources.iter().filter_map(|(file, text)| {
        let parts = file.strip_suffix(".rs")?.split(['/', '\\']);
        let module = Path::from_iter(parts.filter(|&p| p != "mod" && p != "lib").map(Into::into));
        (module != ["main"] && !module.iter().any(|part| part.ends_with("tests")))
            .then_some((module, text))
    });
    let modules = BTreeMap::from_iter(modules);
    let paths_in = |module: &Path, text: &str| {
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
        let code = Vec::from_iter(code.map(|line| line.split("//").next().unwrap())).join(" ");
        let spaced = String::from_iter(code.chars().map(|char| match char {
            _ if char.is_alphanumeric() || char == '_' => char.to_string(),
            _ => format!(" {char} "),
        }));
        let (tokens, mut paths) = (Vec::from_iter(spaced.split_whitespace()), BTreeSet::new());
        for (at, two) in tokens.windows(2).enumerate() {
            let is_child = || modules.contains_key(&[module, &[two[1].into()][..]].concat());
            let is_relative = matches!(two[1], "crate" | "super") && tokens[at + 2] == ":";
            let goes_on = tokens[..=at].ends_with(&["super", ":", ":"]);
            if (is_relative && !goes_on) || (two[0] == "use" && is_child()) {
                read_tree(&mut &tokens[at + 1..], module.clone(), &mut paths);
            }
        }
        paths
    };
    modules.iter().map(|(module, text)| (module.clone(), paths_in(module, text))).collect()
}

/// Reads `a::{b, c::d}`, relative to `path`.
fn read_tree(tokens: &mut &[&str], mut path: Path, paths: &mut BTreeSet<Path>) {
    loop {
        match *tokens.split_off_first().unwrap() {
            "{" => {
                while tokens[0] != "}" {
                    read_tree(tokens, path.clone(), paths);
                    *tokens = &tokens[tokens.iter().position(|&t| t == "," || t == "}").unwrap()..];
                    *tokens = tokens.strip_prefix(&[","]).unwrap_or(tokens);
                }
                *tokens = &tokens[1..];
                return;
            }
            "crate" => path.clear(),
            "super" => drop(path.pop()),
            "self" => {}
            name => path.push(name.into()),
        }
        let Some(rest) = tokens.strip_prefix(&[":", ":"]) else { break };
        *tokens = rest;
    }
    paths.insert(path);
}
