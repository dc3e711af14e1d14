//! A rate curve: the share that is distinguished after each test.

use std::fmt::Write;

use num_rational::BigRational;
use num_traits::{One, ToPrimitive};
use tspec_core::wording::{counted, grouped};

use super::Drawing;
use super::layout::Size;
use crate::value::Value;

const SIZE: Size = Size { width: 680.0, height: 380.0 };
const LEFT: f64 = 70.0;
const RIGHT: f64 = 640.0;
const TOP: f64 = 50.0;
const BOTTOM: f64 = 325.0;
/// With more tests than this, dots would run into each other.
const DOTTED: usize = 60;

/// The members, if all are numbers from 0 to 1.
pub fn rates(members: &[Value]) -> Option<Vec<BigRational>> {
    let rate = |member: &Value| match member {
        Value::Num(number) if !number.is_negative() => {
            Some(number.to_ratio()).filter(|rate| *rate <= BigRational::one())
        }
        _ => None,
    };
    members.iter().map(rate).collect()
}

pub fn draw(rates: &[BigRational]) -> Drawing {
    let x = |tests: usize| LEFT + (RIGHT - LEFT) * tests as f64 / rates.len().max(1) as f64;
    let y = |share: f64| BOTTOM - (BOTTOM - TOP) * share;
    let point = |tests: usize| (x(tests), y(rates[tests - 1].to_f64().unwrap_or(0.0)));
    let mut body = String::new();
    for percent in (0..=100).step_by(25) {
        let y = y(f64::from(percent) / 100.0);
        let _ = writeln!(
            body,
            r#"<path class="grid" d="M{LEFT} {y}H{RIGHT}"/><text class="axis" x="{}" y="{}" text-anchor="end">{percent}%</text>"#,
            LEFT - 8.0,
            y + 4.0,
        );
    }
    for tests in (0..=rates.len()).step_by(tick(rates.len())) {
        let _ = writeln!(
            body,
            r#"<path class="grid" d="M{0:.1} {BOTTOM}v5"/><text class="axis" x="{0:.1}" y="{1}" text-anchor="middle">{2}</text>"#,
            x(tests),
            BOTTOM + 19.0,
            grouped(tests),
        );
    }
    let _ = writeln!(
        body,
        r#"<text class="axis" x="{}" y="{}" text-anchor="middle">tests</text><text class="axis" transform="translate(20 {}) rotate(-90)" text-anchor="middle">distinguished</text>"#,
        (LEFT + RIGHT) / 2.0,
        BOTTOM + 40.0,
        (TOP + BOTTOM) / 2.0,
    );

    let mut points = Vec::from_iter((1..=rates.len()).map(point));
    points.dedup_by_key(|(x, y)| (x.round(), y.round()));
    let points = Vec::from_iter(points.iter().map(|(x, y)| format!("{x:.1},{y:.1}")));
    let _ = writeln!(body, r#"<polyline class="curve" points="{}"/>"#, points.join(" "));

    // The first test after which no other adds anything.
    let peak = rates.iter().max().and_then(|most| rates.iter().position(|rate| rate == most));
    let reached = |at: usize| format!("{} after {}", percent(&rates[at]), counted(at + 1, "test"));
    for at in (0..rates.len()).filter(|&at| rates.len() <= DOTTED || Some(at) == peak) {
        let ((x, y), radius) = (point(at + 1), if Some(at) == peak { 6 } else { 3 });
        let _ = writeln!(
            body,
            r#"<circle class="dot" cx="{x:.1}" cy="{y:.1}" r="{radius}"><title>{}</title></circle>"#,
            reached(at),
        );
    }
    let heading = peak.map_or("no tests".into(), |at| {
        format!(
            "{} after {} of {}",
            percent(&rates[at]),
            grouped(at + 1),
            counted(rates.len(), "test")
        )
    });
    let _ = writeln!(body, r#"<text class="heading" x="{LEFT}" y="26">{heading}</text>"#);
    Drawing { size: SIZE, body }
}

/// The least of 1, 2, 5, 10, 20, … that makes at most eight intervals.
fn tick(tests: usize) -> usize {
    let mut round = (0..).flat_map(|power| [1, 2, 5].map(|digit| digit * 10usize.pow(power)));
    round.find(|step| tests <= 8 * step).expect("there is no end to them")
}

/// Rounded down, so that only all is 100%.
fn percent(rate: &BigRational) -> String {
    let tenths = (rate * BigRational::from_integer(1000.into())).floor();
    format!("{}%", tenths.to_f64().unwrap_or(0.0) / 10.0)
}
