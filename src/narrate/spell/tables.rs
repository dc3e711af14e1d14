//! Cells in columns.

/// Rows that start with their heading, side by side if they fit and else as columns.
pub fn table(rows: &[(&str, Vec<String>)]) -> String {
    const WIDTH: usize = 80;
    const STEPS: usize = 16;
    let hidden = rows.iter().map(|row| row.1.len().saturating_sub(STEPS)).max().unwrap_or(0);
    let cells = |(heading, cells): &(&str, Vec<String>)| {
        let start = std::iter::once(heading.to_string()).chain((hidden > 0).then(|| "…".into()));
        start.chain(cells.iter().skip(hidden).cloned()).collect()
    };
    let across: Vec<Vec<String>> = rows.iter().map(cells).collect();
    let aligned = align(&across);
    if aligned.lines().all(|line| line.chars().count() <= WIDTH) {
        return aligned;
    }
    let down = (0..across[0].len())
        .map(|step| across.iter().map(|row| row.get(step).cloned().unwrap_or_default()).collect());
    align(&down.collect::<Vec<_>>())
}

/// Indented lines with their cells in columns.
pub fn align(lines: &[Vec<String>]) -> String {
    let width = |column: usize| {
        lines
            .iter()
            .filter_map(|line| line.get(column))
            .map(|cell| cell.chars().count())
            .max()
            .unwrap_or(0)
    };
    let widths: Vec<usize> =
        (0..lines.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    let pad = |(cell, width): (&String, &usize)| {
        format!("{cell}{}", " ".repeat(width + 2 - cell.chars().count()))
    };
    let line = |cells: &Vec<String>| {
        format!("    {}", cells.iter().zip(&widths).map(pad).collect::<String>().trim_end())
    };
    lines.iter().map(line).collect::<Vec<_>>().join("\n")
}
