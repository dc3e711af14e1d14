//! Line breaking, after Oppen, "Prettyprinting" (1980). Tokens and groups are flat lists, so that each
//! choice takes constant time and nesting costs no stack.

const WIDTH: usize = 100;
const INDENT: usize = 4;
/// Without a bound, the output would grow with the square of the depth.
const DEEPEST_INDENT: usize = 15 * INDENT;

#[derive(Default)]
pub struct Page<'t> {
    words: Vec<Word<'t>>,
    /// In the order in which they start.
    groups: Vec<Group>,
    /// The innermost group that has started and not ended.
    current: Option<u32>,
    /// How many groups start with the next token.
    opening: usize,
}

/// What stands before a word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    None,
    Space,
    /// Nothing, or a new line if its group does not fit on one.
    Soft,
    /// A space, or a new line if its group does not fit on one.
    SoftSpace,
    /// A space, or a new line if that helps the next group to fit.
    Spill,
    Line,
    BlankLine,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Token,
    /// A closing bracket, which lines up with the line on which its group starts.
    Closer,
    /// It is printed only if its group is broken.
    LastComma,
    /// A comment before a token on the same line.
    Inline,
    /// A comment that ends its line. It never makes the code before it break.
    Remark,
}

struct Word<'t> {
    text: &'t str,
    gap: Gap,
    role: Role,
    /// The innermost group around the gap.
    group: Option<u32>,
}

/// Words whose soft gaps break all together or not at all.
struct Group {
    start: usize,
    end: usize,
    parent: Option<u32>,
}

/// How a group is printed.
#[derive(Clone, Copy)]
struct Choice {
    is_broken: bool,
    /// The indentation of the line on which it starts.
    indent: usize,
}

impl<'t> Page<'t> {
    /// Starts a group at the next token, after the comments before it.
    pub fn open(&mut self) {
        self.opening += 1;
    }

    pub fn close(&mut self) {
        let group = &mut self.groups[self.current.expect("a group has a token") as usize];
        group.end = self.words.len();
        self.current = group.parent;
    }

    pub fn push(&mut self, gap: Gap, text: &'t str, role: Role) {
        let start = self.words.len();
        self.words.push(Word { text, gap, role, group: self.current });
        if role == Role::Token {
            for _ in 0..std::mem::take(&mut self.opening) {
                let parent = self.current.replace(self.groups.len() as u32);
                self.groups.push(Group { start, end: start, parent });
            }
        }
    }

    pub fn last(&self) -> Option<&'t str> {
        self.words.last().map(|word| word.text)
    }

    pub fn print(&self, line_end: &str) -> String {
        let ruler = Ruler::new(&self.words);
        let (mut out, mut choices) = (String::new(), Vec::<Choice>::new());
        let (mut column, mut line_indent) = (0, 0);
        for (at, word) in self.words.iter().enumerate() {
            let around = word.group.map(|group| choices[group as usize]);
            let is_broken = around.is_some_and(|group| group.is_broken);
            if word.role == Role::LastComma && !is_broken {
                continue;
            }
            let step = if word.role == Role::Closer { 0 } else { INDENT };
            let indent = around.map_or(0, |group| DEEPEST_INDENT.min(group.indent + step));
            let breaks = match word.gap {
                Gap::None | Gap::Space => false,
                Gap::Soft | Gap::SoftSpace => is_broken,
                Gap::Line | Gap::BlankLine => true,
                Gap::Spill => {
                    let whole = ruler.width(at, self.groups[choices.len()].end);
                    // What has to break anyway starts here, if its first part fits.
                    let needed =
                        if indent + whole <= WIDTH { whole } else { ruler.width(at, at + 1) };
                    column + 1 + needed > WIDTH
                }
            };
            if breaks && at > 0 {
                out.extend(std::iter::repeat_n(
                    line_end,
                    1 + usize::from(word.gap == Gap::BlankLine),
                ));
                out.extend(std::iter::repeat_n(' ', indent));
                (column, line_indent) = (indent, indent);
            } else if word.gap.flat_width() == 1 && at > 0 {
                out.push(' ');
                column += usize::from(word.role != Role::Remark);
            }
            while let Some(group) = self.groups.get(choices.len()).filter(|group| group.start == at)
            {
                let is_broken = column + ruler.width(at, group.end) > WIDTH;
                choices.push(Choice { is_broken, indent: line_indent });
            }
            for (number, line) in lines(word.text).enumerate() {
                out.extend([if number == 0 { "" } else { line_end }, line]);
            }
            column += word.width();
        }
        if out.is_empty() { out } else { out + line_end }
    }
}

/// The lines of a word: more than one for some comments.
pub fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(str::trim_end)
}

impl Gap {
    fn flat_width(self) -> usize {
        match self {
            Gap::None | Gap::Soft => 0,
            Gap::Space | Gap::SoftSpace | Gap::Spill => 1,
            // Nothing around it fits on a line.
            Gap::Line | Gap::BlankLine => WIDTH + 1,
        }
    }
}

impl Word<'_> {
    fn width(&self) -> usize {
        match self.role {
            Role::Remark => 0,
            Role::Inline => lines(self.text).map(|line| line.chars().count()).sum(),
            _ => self.text.chars().count(),
        }
    }

    fn gap_width(&self) -> usize {
        if (self.role, self.gap) == (Role::Remark, Gap::Space) { 0 } else { self.gap.flat_width() }
    }
}

/// Measures any run of words in constant time.
struct Ruler<'p, 't> {
    words: &'p [Word<'t>],
    /// The width of all before each word's gap, were it one line.
    before: Vec<usize>,
    /// The width from each word's gap to the first gap that may break.
    unbreakable: Vec<usize>,
}

impl<'p, 't> Ruler<'p, 't> {
    fn new(words: &'p [Word<'t>]) -> Self {
        let (mut before, mut unbreakable) = (vec![0; words.len() + 1], vec![0; words.len() + 1]);
        for (at, word) in words.iter().enumerate() {
            let width = word.gap_width() + word.width();
            before[at + 1] = before[at] + if word.role == Role::LastComma { 0 } else { width };
            unbreakable[at] = width;
        }
        for (at, word) in words.iter().enumerate().rev() {
            let is_glued = matches!(word.gap, Gap::None | Gap::Space);
            unbreakable[at] = if is_glued { unbreakable[at] + unbreakable[at + 1] } else { 0 };
        }
        Ruler { words, before, unbreakable }
    }

    /// The columns that these words take on one line, with those that cannot be parted from them.
    fn width(&self, start: usize, end: usize) -> usize {
        self.before[end] - self.before[start] - self.words[start].gap_width()
            + self.unbreakable[end]
    }
}
