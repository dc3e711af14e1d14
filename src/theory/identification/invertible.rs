//! Invertible walks, after Hierons, Mousavi, Thomsen and Türker, "Hardness of deriving invertible
//! sequences from finite state machines".

use crate::theory::machine::{Incoming, Mealy, Step};

/// The machine with only its invertible transitions: those whose input, output and target no
/// other transition shares.
pub fn invertible_part(machine: &Mealy) -> Mealy {
    let incoming = Incoming::of(machine);
    let mut part = Mealy::new(machine.state_count(), machine.input_count());
    let mut arrivals = Vec::new();
    for target in machine.states() {
        let labelled = |&(input, source)| (input, machine.step(source, input).output, source);
        arrivals.clear();
        arrivals.extend(incoming.to(target).iter().map(labelled));
        arrivals.sort_unstable();
        for alike in arrivals.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
            if let &[(input, output, source)] = alike {
                part.set(source, input, Step { output, target });
            }
        }
    }
    part
}
