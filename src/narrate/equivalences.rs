//! Why two transition systems look alike to a tester, or what tells them apart.

use tspec_core::lts::{
    Action, Block, Demand, Experiment, Lts, Observation, Progress, Proof, Rivals, Semantics,
    Witness,
};
use tspec_core::wording::{counted, list};

use super::{Account, Exhibit, Subject, spell, systems};
use crate::value::{Anchor, Unknown};

pub fn proof(proof: Proof, semantics: Semantics) -> Account {
    match proof {
        Proof::Bisimilar => Account::new("bisimulation", "each can match every step of the other"),
        Proof::SameTraces { pairs } => {
            let consequence = match semantics {
                Semantics::Block => "for well-structured systems that is block equivalence",
                _ => "that fixes all that passes through the queues",
            };
            let summary =
                "they fall quiet after the same traces, and can then refuse the same inputs";
            Account::new("bisimulation up to congruence", format!("{summary}; {consequence}")).note(
                format!(
                    "All other traces follow from {} of sets of states.",
                    counted(pairs, "pair")
                ),
            )
        }
        Proof::Lag(bound) => Account::new(
            "matching runs",
            format!(
                "each run of either looks like a run of the other that trails it by at most {}",
                counted(bound, "symbol")
            ),
        ),
        Proof::SameCounts => Account::new(
            "semilinear sets",
            "for every number of inputs, they can give the same numbers of outputs",
        ),
    }
}

pub fn witness(
    Witness { side, observation }: &Witness,
    rivals: &Rivals,
    names: [&str; 2],
) -> Account {
    let lts = &rivals.systems[0];
    let (able, unable) = (names[*side], names[1 - side]);
    let (inputs, outputs) = (
        |block: &Block| spell::word(&lts.inputs.spell(&block.inputs)),
        |block: &Block| spell::word(&lts.outputs.spell(&block.outputs)),
    );
    let in_order = |blocks: &[Block]| -> Vec<Action> {
        let actions = blocks.iter().flat_map(|block| {
            let sent = block.inputs.iter().map(|&input| Action::Input(input));
            sent.chain(block.outputs.iter().map(|&output| Action::Output(output)))
        });
        actions.collect()
    };
    let (deed, columns, trace): (String, Vec<[String; 2]>, _) = match observation {
        Observation::Response(block) => (
            format!("answer {} with {} and fall quiet", inputs(block), outputs(block)),
            vec![[inputs(block), outputs(block)]],
            in_order(std::slice::from_ref(block)),
        ),
        Observation::Blocks(blocks) => {
            // Nothing happens in the first block of a system that starts by waiting.
            let shown = &blocks[usize::from(blocks.len() > 1 && blocks[0] == Block::default())..];
            let (last, before) = shown.split_last().expect("an observation has a block");
            let when = match before.len() {
                0 if blocks.len() == 1 => " from the start".into(),
                0 => " after a silent start".into(),
                count => format!(" after {}", counted(count, "earlier block")),
            };
            (
                format!("answer {} with {} in one block{when}", inputs(last), outputs(last)),
                shown.iter().map(|block| [inputs(block), outputs(block)]).collect(),
                in_order(blocks),
            )
        }
        Observation::Trace(trace) | Observation::Deadlocked(trace) => {
            let cell = |&action: &Action| {
                let name = spell::symbol(lts.label(action).1).into_owned();
                if action.is_input() { [name, String::new()] } else { [String::new(), name] }
            };
            let mut columns: Vec<_> = trace.iter().map(cell).collect();
            let mut deed = format!("show {} through the queues", actions(lts, trace));
            if let Observation::Deadlocked(_) = observation {
                columns.push([String::new(), "(silence)".into()]);
                deed += " and then stay silent";
            }
            (deed, columns, trace.clone())
        }
    };
    let row = |row: usize| columns.iter().map(|column| column[row].clone()).collect();
    let exchange = spell::table(&[("tester sends", row(0)), (&format!("{able} answers"), row(1))]);
    let account = Account::new("distinguishing observation", format!("only {able} can {deed}"))
        .note(format!(
            "No run of {unable} has this exchange, and no shorter one tells them apart:\n{exchange}"
        ));
    exhibiting(account, exhibit(rivals, names, &trace, Subject::Queued), *side, "can")
}

pub fn progress(Progress { depth, is_decidable, halt }: Progress, semantics: Semantics) -> Unknown {
    let searched = depth.checked_sub(1).map(|most| {
        format!("The two have the same observations of up to {}.", counted(most, "symbol"))
    });
    let outlook = match semantics {
        _ if is_decidable => "For systems like these the question is decidable, given enough work.",
        Semantics::Io => "Io equivalence is undecidable in general, so no budget may be enough.",
        Semantics::Queue => {
            "Queue equivalence is undecidable in general, so no budget may be enough."
        }
        Semantics::Block => {
            "Block equivalence is undecidable in general unless both systems are well-structured, \
             so no budget may be enough."
        }
    };
    Unknown { notes: searched.into_iter().chain([outlook.into()]).collect(), ..halt.into() }
}

pub fn experiment(test: &Experiment, rivals: &Rivals, names: [&str; 2]) -> Account {
    let lts = &rivals.systems[0];
    let (passer, failer, trace) =
        (names[test.passer], names[1 - test.passer], actions(lts, &test.trace));
    let moment =
        if test.trace.is_empty() { "at the start".into() } else { format!("after {trace}") };
    let escape = "It may also succeed by an internal step of its own at any time before that.";
    let lead =
        if test.trace.is_empty() { String::new() } else { format!("follows {trace} and then ") };
    let escape = if test.trace.is_empty() { String::new() } else { format!(" {escape}") };
    let (summary, ending, mode) = match &test.demand {
        Demand::Performs => {
            (format!("only {passer} may perform {trace}"), "succeeds.".into(), "may")
        }
        Demand::Converges => (
            format!("{moment}, only {failer} can take internal steps for ever"),
            "succeeds, and that may also succeed earlier by an internal step of its own.".into(),
            "must",
        ),
        Demand::Accepts(offer) if offer.is_empty() => {
            (format!("only {failer} can perform {trace}"), format!("fails.{escape}"), "must")
        }
        Demand::Accepts(offer) => {
            let offer =
                list(&Vec::from_iter(offer.iter().map(|&each| systems::action(lts, each))), "or");
            (
                format!("{moment}, {passer} must accept {offer}, but {failer} can refuse"),
                format!("succeeds if the system accepts {offer}.{escape}"),
                "must",
            )
        }
    };
    let account = Account::new("distinguishing test", summary)
        .note(format!("Only {passer} {mode} pass the test that {lead}{ending}"));
    let exhibit = exhibit(rivals, names, &test.trace, Subject::System);
    exhibiting(account, exhibit, test.passer, &format!("{mode} pass"))
}

/// `[?a, !x]`, with the start of a long trace left out.
fn actions(lts: &Lts, trace: &[Action]) -> String {
    const MOST: usize = 30;
    let hidden = trace.len().saturating_sub(MOST);
    let start = (hidden > 0).then(|| format!("… {} …", counted(hidden, "action")));
    let rest = trace[hidden..].iter().map(|&action| systems::action(lts, action));
    format!("[{}]", start.into_iter().chain(rest).collect::<Vec<_>>().join(", "))
}

fn exhibit(
    rivals: &Rivals,
    names: [&str; 2],
    trace: &[Action],
    subject: fn(Lts) -> Subject,
) -> Exhibit {
    let marked = trace.iter().map(|&action| rivals.systems[0].label(action));
    let trace = marked.map(|(mark, name)| format!("{mark}{name}").into()).collect();
    Exhibit::of_trace(trace).contrasting(names, rivals.systems.clone().map(subject), None)
}

fn exhibiting(account: Account, exhibit: Exhibit, side: usize, can: &str) -> Account {
    Account { exhibit: Some(exhibit), ..account }
        .label(Anchor::Declaration(side), format!("only this one {can}"))
}
