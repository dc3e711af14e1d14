//! Points and boxes, and the two ways to lay layers on the page.

use std::fmt;

#[derive(Clone, Copy)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Size {
    pub width: f64,
    pub height: f64,
}

#[derive(Clone, Copy)]
pub struct Rect {
    pub centre: Point,
    pub size: Size,
}

#[derive(Clone, Copy)]
pub enum Stroke {
    Line(Point),
    /// Two control points and the end.
    Curve([Point; 3]),
}

/// The direction from each layer to the next. A layout is worked out *along* and *across* it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Flow {
    Down,
    Right,
}

/// A size along the flow and across it.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub along: f64,
    pub across: f64,
}

impl Flow {
    pub fn point(self, along: f64, across: f64) -> Point {
        match self {
            Flow::Down => Point { x: across, y: along },
            Flow::Right => Point { x: along, y: across },
        }
    }

    pub fn extent(self, Size { width, height }: Size) -> Extent {
        let Point { x: along, y: across } = self.point(width, height);
        Extent { along, across }
    }

    pub fn size(self, Extent { along, across }: Extent) -> Size {
        let Point { x: width, y: height } = self.point(along, across);
        Size { width, height }
    }

    /// The side of a node that has its loop, as a sign: the right, or the top.
    pub fn loop_side(self) -> f64 {
        if self == Flow::Down { 1.0 } else { -1.0 }
    }
}

impl Size {
    pub fn union(self, other: Size) -> Size {
        Size { width: self.width.max(other.width), height: self.height.max(other.height) }
    }
}

impl Rect {
    /// The centre nearest to `point` for a box inside this one.
    pub fn nearest(self, point: Point, size: Size) -> Point {
        let within =
            |at: f64, centre: f64, spare: f64| at.clamp(centre - spare / 2.0, centre + spare / 2.0);
        Point {
            x: within(point.x, self.centre.x, self.size.width - size.width),
            y: within(point.y, self.centre.y, self.size.height - size.height),
        }
    }
}

impl Stroke {
    pub fn end(&self) -> Point {
        match *self {
            Stroke::Line(end) | Stroke::Curve([.., end]) => end,
        }
    }
}

/// As in path data.
impl fmt::Display for Point {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} {}", self.x.round() as i64, self.y.round() as i64)
    }
}
