//! Claims that hang together. Different deciders answer them, so a wrong verdict shows as a broken law.

use super::expressions::Writer;
use super::worlds::Type;

/// Where all claims but the last are proved, the last is not refuted. `$T` is a suite, `$D` and `$E`
/// domains, `$P` a pair, `$X`, `$Y` and `$Z` behaviours, `$C` a criterion, `$S` tests and `$w` one of them.
#[rustfmt::skip]
pub const LAWS: &[&[&str]] = &[
    &["$T is complete", "$T | $S is complete"],
    &["$T is complete", "$T is complete under $D"],
    &["$T is complete under $D | $E", "$T is complete under $D"],
    &["$T is complete under $D", "$T is complete under $D - $E"],
    &["$T is complete under $D", "$E <= $D", "$T is complete under $E"],
    &["$T is complete under $D, $E", "$T is complete under $E & $D"],
    &["$T is 3-complete", "$T is 2-complete"],
    &["$T is complete", "d_rate($T) == 1"],
    &["d_rate($T) == 1", "$T is complete"],
    &["$T is complete", "not exists(next_test($T))"],
    &["$T is complete", "$T is as-strong as $S"],
    &["$T is complete under $D", "$T is as-strong as $S under $D"],
    &["$T is minimum", "$T is complete"],
    &["$T | $S is as-strong as $T"],
    &["$T is stronger than $S", "$T is not equivalent to $S"],
    &["$T is adequate for $C", "$T | $S is adequate for $C"],
    &["extend($T) is complete"],
    &["d_rate($T | { next_test($T) }) > d_rate($T)"],
    &["trim($T, $D) is as-strong as $T under $D"],
    &["d_rate($T) <= d_rate($T | $S)"],
    &["$X in $D", "$D <= $E", "$X in $E"],
    &["$D & $E <= $D"],
    &["$D <= $D | $E"],
    &["subsumes($C, $C)"],
    &["derive($P) is complete"],
    &["minimum_suite($P) is complete"],
    &["minimum_suite($P) is minimum"],
    &["lower_bound($P) <= size(minimum_suite($P))"],
    &["cost(minimum_suite($P)) <= cost(derive($P))"],
    &["cost(minimum_suite($P)) == cost(minimum_suite(essential($P)))"],
    &["$P in Class I", "exists(derive($P))"],
    &["exists(derive($P))", "$P in Class I"],
    &["exists(minimum_suite($P))", "$P in Class I"],
    &["$P in Class I", "exists(minimum_suite($P))"],
    &["$P in Class I via $S", "$P in Class I"],
    &["$P in Class I via reduction to TF", "$P in Class I"],
    &["$P in Class I", "$P in Class I under $D"],
    &["$P in Class I", "$P in Class III"],
    &["$P in Class III", "$P in Class IV"],
    &["$X is equivalent to $Y", "$Y is equivalent to $X"],
    &["$X == $Y", "$X in $D", "$Y in $D"],
    &["$X is equivalent to $Y", "run($X, $w) == run($Y, $w)"],
    &["$X is equivalent to unfold($X)"],
    &["$X is total", "$Y is total", "$Y in fsms(states: 3)", "passes($Y, complete_suite($X, states: 3))", "$X is equivalent to $Y"],
    &["$X is io-equivalent to $Y", "responses($X, $w) == responses($Y, $w)"],
    &["$X is block-equivalent to $Y", "blocks($X, upto: 4) == blocks($Y, upto: 4)"],
    &["$X is queue-equivalent to $Y", "tracks($X, upto: 4) == tracks($Y, upto: 4)"],
    &["$X is must-equivalent to $Y", "$Y is must-equivalent to $Z", "$Z is must-equivalent to $X"],
];

impl Writer {
    pub fn instance_of(&mut self, law: &[&str]) -> Vec<String> {
        let mut claims = Vec::from_iter(law.iter().map(ToString::to_string));
        // Refinement of hypotheses speaks only of their own pair's candidates.
        let scope = self.names.clone();
        if law.iter().any(|claim| ["$D <= $E", "$E <= $D"].contains(claim)) {
            self.names.retain(|(_, of_type)| *of_type != Type::Hypothesis);
        }
        for (holes, of_type) in [
            (&["$T"][..], Type::Suite),
            (&["$D", "$E"], Type::Domain),
            (&["$P"], Type::Pair),
            (&["$X", "$Y", "$Z"], Type::Behaviour),
            (&["$C"], Type::Criterion),
            (&["$S"], self.world.test().set()),
            (&["$w"], self.world.test()),
        ] {
            for hole in holes {
                let filling = self.expression(&of_type, 1);
                claims.iter_mut().for_each(|claim| *claim = claim.replace(hole, &filling));
            }
        }
        self.names = scope;
        claims
    }
}
