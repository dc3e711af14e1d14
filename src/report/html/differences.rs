//! The differences between two machines as one page, with each drawn on both.

use std::io::{self, Write};

use super::cards::figure;
use super::head;
use crate::narrate::Exhibit;
use crate::report::differences::Differences;
use crate::report::markup::Text;
use crate::report::picture::witness;

/// Later differences are only listed.
const PICTURES: usize = 50;

pub fn write(differences: &Differences, out: &mut dyn Write) -> io::Result<()> {
    let (summary, [old, new]) =
        (Text(&differences.summary()).to_string(), differences.names().map(Text));
    head(&summary, out)?;
    writeln!(out, "<header><h1>tspec diff <span>{summary}</span></h1></header>\n<main>")?;
    for (position, divergence) in differences.found.iter().enumerate() {
        let row = Differences::row(divergence);
        let [word, before, after] = row.each_ref().map(|cell| Text(cell));
        writeln!(
            out,
            r#"<article class="card differs"><h3><span class="tag">≠</span> <span class="claim"><code>{word}</code></span></h3>
<p>{old} answers <code>{before}</code>, and {new} answers <code>{after}</code>.</p>"#
        )?;
        if position < PICTURES {
            let exhibit =
                Exhibit::between(differences.models.each_ref(), divergence.inputs.clone());
            witness::draw(&exhibit).map_or(Ok(()), |drawn| figure(drawn, out))?;
        }
        writeln!(out, "</article>")?;
    }
    writeln!(out, "</main>\n</body>\n</html>")
}
