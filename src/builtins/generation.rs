//! Methods that make suites.

use super::signature::{Builtin, Parameter, Sig::*, function, required};
use super::{Call, tie};
use crate::narrate::spell;
use crate::source::Code;
use crate::theory::generation::{Method, Obstacle, generate};
use crate::theory::words::WordSet;
use crate::value::{Fault, Outcome};

const METHOD: &[Parameter] = &[required("machine", Machine), required("extra", Num)];

pub static TABLE: &[Builtin] = &[
    function("w_method", METHOD, Suite, "The W method of Vasilevskii and Chow.", |call| {
        method(call, Method::W)
    }),
    function("wp_method", METHOD, Suite, "The Wp method of Fujiwara et al.", |call| {
        method(call, Method::Wp)
    }),
    function("hsi_method", METHOD, Suite, "The method of harmonised state identifiers.", |call| {
        method(call, Method::Hsi)
    }),
];

fn method(call: &mut Call, method: Method) -> Outcome {
    let (model, table) = call.deterministic(0)?;
    let (extra, minimal) = (call.count(1)?, table.minimize());
    match generate(&minimal.machine, method, extra, call.budget) {
        Ok(tests) => tie(&model, &WordSet::new(model.machine.inputs().clone(), tests), None),
        Err(Obstacle::Halted(halt)) => Err(halt.into()),
        Err(Obstacle::WithoutUio(_) | Obstacle::WithoutAds(_) | Obstacle::Undefined(..)) => {
            unreachable!("these methods need none of that")
        }
        Err(Obstacle::Inseparable(a, b)) => {
            let [a, b] =
                [a, b].map(|state| spell::state(&model.machine, minimal.originals[state as usize]));
            Err(Fault::new(
                Code::Inapplicable,
                format!("no word that both define tells states {a} and {b} apart"),
            )
            .at(0)
            .into())
        }
    }
}
