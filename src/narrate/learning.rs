//! How far learning has got, and why it stopped.

use tspec_core::learning::{Contradiction, Guarantee, Progress, Stage};
use tspec_core::solve::Halt;
use tspec_core::wording::{counted, list};
use tspec_core::{Input, Output, SymbolSet};

use super::spell;

/// "18 states from 1,200 resets and 9,000 inputs".
pub fn effort(Progress { states, resets, inputs, .. }: &Progress) -> String {
    format!(
        "{} from {} and {}",
        counted(states, "state"),
        counted(resets, "reset"),
        counted(inputs, "input")
    )
}

pub fn progress(progress: &Progress) -> String {
    let depth = |extra: usize| counted(extra, "extra state");
    let stage = match progress.stage {
        Stage::Exploring => "exploring".into(),
        Stage::Searching(extra) => {
            format!("searching at random before the suite for {}", depth(extra))
        }
        Stage::Testing(extra) => format!("testing for {}", depth(extra)),
        Stage::Proving(extra) => format!("proving the tests complete for {}", depth(extra)),
    };
    let proved = progress.proved.map(|proved| format!(" ({} so far)", property(proved)));
    format!("{}; {stage}{}", effort(progress), proved.unwrap_or_default())
}

pub fn property(guarantee: Guarantee) -> String {
    match guarantee {
        Guarantee::Extra(extra) => format!("{extra}-A-complete"),
        Guarantee::States(states) => format!("{states}-complete"),
    }
}

pub fn halt(halt: Halt) -> String {
    match halt {
        Halt::Interrupted => "learning was interrupted".into(),
        Halt::Exhausted => "the budget ran out before the next suite was made and proved".into(),
        Halt::TooLarge(limit) => format!("going on would pass {limit}"),
    }
}

/// Both traces, and how the word was answered when it was asked again.
pub fn contradiction(
    Contradiction { earlier, later, repeats }: &Contradiction,
    inputs: &SymbolSet<Input>,
    outputs: &SymbolSet<Output>,
) -> String {
    let word = Vec::from_iter(earlier.iter().map(|step| inputs[step.0].clone()));
    let answers = |steps: &[(Input, Output)]| {
        steps.iter().map(|step| spell::symbol(&outputs[step.1]).into_owned()).collect()
    };
    let given = word.iter().map(|input| spell::symbol(input).into_owned()).collect();
    let table =
        spell::table(&[("input", given), ("first", answers(earlier)), ("then", answers(later))]);
    let mut text =
        format!("the program answers {} in two ways\n{}", spell::word(&word), table.trim_end());
    let ways = repeats.iter().zip(["in the first way", "in the second way", "in yet another way"]);
    let ways = ways
        .filter(|way| *way.0 > 0)
        .map(|(count, way)| format!("{} {way}", counted(count, "time")));
    let ways = Vec::from_iter(ways);
    if !ways.is_empty() {
        text += &format!("\n    Asked again, it answered {}.", list(&ways, "and"));
    }
    text
}
