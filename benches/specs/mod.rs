//! A long spec of the kinds of items that people write.

/// The lines of one [`section`].
pub const SECTION: usize = 25;

/// About so many lines, all of which check, and whose assertions are proved.
pub fn mixed(lines: usize) -> String {
    (0..lines / SECTION).map(section).collect()
}

pub fn section(n: usize) -> String {
    format!(
        "/// The requests of service {n}.
inputs Requests{n} {{ open{n}, close{n}, read, write }}
outputs Replies{n} {{ ok, denied, data{n} }}

/// A file that must be opened first.
machine Service{n}: Requests{n} -> Replies{n} {{
    initial state Closed {{
        open{n} / ok -> Ready;
        _ / denied -> Closed;
    }}
    state Ready {{
        close{n} / ok -> Closed;
        read / data{n} -> Ready; // It never runs dry.
        open{n}, write / denied -> Ready;
    }}
}}
let limit{n} = {n} + 2 * size(Requests{n});
let twice{n}(word: Seq<Requests{n}>) = word ++ word;
suite Smoke{n} for Service{n} = {{
    [open{n}, read, close{n}, write],
    twice{n}([open{n}, close{n}]),
}} | {{ [request, read] for request in Requests{n} if request != write }};
assert machine Service{n} is minimal;
assert cost(Smoke{n}) < limit{n} + 20 and all(Smoke{n}, |test| length(test) <= 4);
show run(Service{n}, [open{n}, read]);
"
    )
}
