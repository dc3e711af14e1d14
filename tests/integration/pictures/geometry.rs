//! Reads a picture back from its coordinates, as a person would see it.

use roxmltree::Node;

type Point = [f64; 2];

/// Left and top, then right and bottom.
#[derive(Clone, Copy, Debug)]
struct Area([Point; 2]);

/// An arrow, known by the boxes that its two ends touch.
#[derive(Debug)]
pub struct Arrow {
    /// Nothing for the arrow that marks a start.
    pub source: Option<String>,
    pub target: String,
    /// The texts of its label, each with its class.
    pub label: Vec<(String, String)>,
    /// The lines of its tooltip, after the one that names its ends.
    pub tooltip: Vec<String>,
}

/// The arrows of a picture. It fails if boxes overlap, or an arrow crosses a box that is not its
/// own label, or anything lies outside the picture.
pub fn arrows(svg: Node) -> Vec<Arrow> {
    let whole = Area([[0.0; 2], ["width", "height"].map(|side| number(svg, side))]);
    let groups = Vec::from_iter(
        svg.descendants().filter(|node| node.has_attribute("class") && node.has_tag_name("g")),
    );
    let boxes = Vec::from_iter(
        groups.iter().filter_map(|&group| Some((group, area(child(group, "rect")?)))),
    );
    for (at, (group, area)) in boxes.iter().enumerate() {
        assert!(
            area.0.iter().all(|&corner| whole.has(corner, 0.0)),
            "{} is outside",
            title(*group)
        );
        for (other, other_area) in &boxes[..at] {
            assert!(!area.meets(other_area), "{} overlaps {}", title(*group), title(*other));
        }
    }
    let touched = |point: Point| {
        let mut nodes = boxes.iter().filter(|(group, _)| child(*group, "path").is_none());
        nodes.find(|(_, area)| area.has(point, 2.0)).map(|(group, _)| title(*group).to_string())
    };
    let arrow = |&group: &Node| {
        let paths = group.children().filter(|node| node.has_tag_name("path")).map(points);
        let [line, head] = &Vec::from_iter(paths)[..] else { return None };
        assert!(line.iter().all(|&point| whole.has(point, 0.0)), "{} is outside", title(group));
        for (other, area) in boxes.iter().filter(|(other, _)| *other != group) {
            let crosses = line.iter().any(|&point| area.has(point, -2.5));
            assert!(!crosses, "{} crosses {}", title(group), title(*other));
        }
        if let Some(label) = child(group, "rect").map(area) {
            assert!(
                line.iter().any(|&point| label.has(point, 6.0)),
                "{} misses its label",
                title(group)
            );
        }
        let texts = group.children().filter(|node| node.has_tag_name("text"));
        Some(Arrow {
            source: touched(line[0]),
            target: touched(head[0]).expect("an arrow points at a box"),
            label: texts
                .map(|text| (text.attribute("class").unwrap().into(), text.text().unwrap().into()))
                .collect(),
            tooltip: title(group).lines().skip(1).map(String::from).collect(),
        })
    };
    groups.iter().filter_map(arrow).collect()
}

impl Area {
    fn has(&self, point: Point, margin: f64) -> bool {
        (0..2).all(|axis| {
            (self.0[0][axis] - margin..=self.0[1][axis] + margin).contains(&point[axis])
        })
    }

    fn meets(&self, other: &Area) -> bool {
        (0..2).all(|axis| self.0[0][axis] < other.0[1][axis] && other.0[0][axis] < self.0[1][axis])
    }
}

fn child<'a, 'i>(parent: Node<'a, 'i>, name: &str) -> Option<Node<'a, 'i>> {
    parent.children().find(|node| node.has_tag_name(name))
}

fn title<'a>(group: Node<'a, '_>) -> &'a str {
    child(group, "title").and_then(|title| title.text()).unwrap()
}

fn number(node: Node, name: &str) -> f64 {
    node.attribute(name).unwrap().parse().unwrap()
}

fn area(rect: Node) -> Area {
    let [x, y, width, height] = ["x", "y", "width", "height"].map(|name| number(rect, name));
    Area([[x, y], [x + width, y + height]])
}

/// Points along a path of lines and curves, a few pixels apart.
fn points(path: Node) -> Vec<Point> {
    let mut points: Vec<Point> = Vec::new();
    for command in
        path.attribute("d").unwrap().split(['M', 'L', 'C', 'Z']).filter(|part| !part.is_empty())
    {
        let numbers =
            Vec::from_iter(command.split(' ').map(|number| number.parse::<f64>().unwrap()));
        let controls =
            Vec::from_iter(points.last().into_iter().chain(numbers.as_chunks().0).copied());
        let (first, last) = (controls[0], controls[controls.len() - 1]);
        let count = 12 + (first[0] - last[0]).hypot(first[1] - last[1]) as usize / 8;
        points.extend((1..=count).map(|step| bezier(&controls, step as f64 / count as f64)));
    }
    points
}

fn bezier(controls: &[Point], at: f64) -> Point {
    let between = |[a, b]: &[Point; 2]| [0, 1].map(|axis| a[axis] + (b[axis] - a[axis]) * at);
    match controls {
        [point] => *point,
        _ => bezier(&Vec::from_iter(controls.array_windows().map(between)), at),
    }
}
