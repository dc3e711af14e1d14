//! The life of a session, documents and positions.

use super::*;

fn started(capabilities: Value) -> (Client, Folder, Value) {
    let folder = Folder::with(&[]);
    let mut client = Client::spawn(folder.path(), &["--stdio"]);
    let offer = client.initialize(capabilities);
    (client, folder, offer)
}

#[test]
fn requests_out_of_turn_get_the_protocols_errors() {
    let mut client = Client::spawn(&std::env::temp_dir(), &[]);
    let code = |client: &mut Client, method| {
        client.request(method, json!({})).unwrap_err()["code"].clone()
    };
    assert_eq!(code(&mut client, "textDocument/hover"), -32002);
    client.initialize(json!({}));
    client.notify("$/unheardOf", json!({}));
    client.notify("textDocument/didChange", json!({ "textDocument": 1 }));
    client.write(&["{ not JSON".into()]);
    assert_eq!(client.wait(|message| message["error"].is_object())["error"]["code"], -32700);
    assert_eq!(
        ["initialize", "$/unheardOf", "textDocument/hover"].map(|method| code(&mut client, method)),
        [-32600, -32601, -32602]
    );
    let unopened = client.ask("hover", MAIN, json!({ "position": { "line": 0, "character": 0 } }));
    assert_eq!(
        (unopened, client.request("shutdown", Value::Null)),
        (Ok(Value::Null), Ok(Value::Null))
    );
    assert_eq!(code(&mut client, "textDocument/hover"), -32600);
    client.notify("exit", Value::Null);
    assert_eq!(client.server.wait().unwrap().code(), Some(0));
}

#[test]
fn a_frame_of_impossible_length_is_refused_and_the_next_is_read() {
    use std::io::Write;
    let (mut client, ..) = started(json!({}));
    for length in ["99999999999999", "18446744073709551615", "-1"] {
        write!(client.server.stdin.as_mut().unwrap(), "Content-Length: {length}\r\n\r\n{{}}")
            .unwrap();
        assert_eq!(client.wait(|message| message["error"].is_object())["error"]["code"], -32700);
    }
    assert_eq!(client.request("shutdown", Value::Null), Ok(Value::Null));
}

#[test]
fn leaving_without_a_shutdown_is_status_1() {
    let (mut client, ..) = started(json!({}));
    client.notify("exit", Value::Null);
    assert_eq!(client.server.wait().unwrap().code(), Some(1));
    // `wait` closes the server's input.
    assert_eq!(started(json!({})).0.server.wait().unwrap().code(), Some(1));
}

#[test]
fn a_request_that_is_still_queued_can_be_cancelled() {
    let (mut client, _folder, _) = started(json!({}));
    let (document, text) = (json!({ "uri": client.uri(MAIN) }), "show 1 + 1;\n".repeat(20_000));
    let open = json!({ "textDocument": { "uri": document["uri"], "languageId": "tspec", "version": 1, "text": text } });
    let messages = [
        json!({ "method": "textDocument/didOpen", "params": open }),
        json!({ "id": "slow", "method": "textDocument/semanticTokens/full", "params": { "textDocument": document } }),
        json!({ "id": "late", "method": "textDocument/documentSymbol", "params": { "textDocument": document } }),
        json!({ "method": "$/cancelRequest", "params": { "id": "late" } }),
    ];
    client.write(&messages.map(|message| message.to_string()));
    assert_eq!(client.wait(|message| message["id"] == "late")["error"]["code"], -32800);
    assert!(client.wait(|message| message["id"] == "slow")["result"].is_object());
}

#[test]
fn columns_count_what_was_agreed_on_any_kind_of_line() {
    for (wishes, name, column) in [
        (json!(null), "utf-16", 14),
        (json!(["utf-7", "utf-8", "utf-16"]), "utf-8", 17),
        (json!(["utf-32"]), "utf-32", 13),
    ] {
        let (mut client, _folder, offer) =
            started(json!({ "general": { "positionEncodings": wishes } }));
        assert_eq!(offer["positionEncoding"], name);
        for ending in ["\n", "\r\n", "\r"] {
            let found = client.open(
                MAIN,
                &format!("// ü{ending}let good = 1;{ending}/* é😀 */show goud;{ending}"),
            );
            assert_eq!(found[0]["range"], range([2, column, 2, column + 4]), "{name} {ending:?}");
            let mend = json!({ "range": range([2, column + 2, 2, column + 3]), "text": "o" });
            // A column past the end of a line stands for that end.
            let add = json!({ "range": range([1, 99, 1, 99]), "text": "show bad;" });
            let found = client.change(MAIN, json!([mend, add]));
            assert_eq!(
                (codes(&found), &found[0]["range"]),
                (vec!["E0201"], &range([1, 18, 1, 21]))
            );
        }
    }
}

#[test]
fn a_byte_order_mark_counts_only_if_the_editor_sends_it() {
    let (mut client, folder, _) = started(json!({}));
    folder.write("lib.tspec", "\u{feff}let far = 1;");
    let found = client.open(MAIN, "\u{feff}show oops;\nimport \"lib.tspec\"; show far;");
    assert_eq!(found[0]["range"], range([0, 6, 0, 10]));
    let place =
        client.ask("definition", MAIN, json!({ "position": { "line": 1, "character": 26 } }));
    assert_eq!(place.unwrap()["range"], range([0, 4, 0, 7]));
    assert_eq!(
        client.change(MAIN, json!([{ "range": range([0, 6, 0, 10]), "text": "1" }])),
        json!([])
    );
}

#[test]
fn odd_paths_and_untitled_buffers_find_their_files() {
    let (mut client, folder, _) = started(json!({}));
    folder.write("a b/é#%.tspec", "let far = 1;");
    for (name, path) in [
        ("a b/ü?.tspec", "é#%.tspec"),
        ("untitled:Untitled-1", "a b/é#%.tspec"),
        ("new/x.tspec", "../a b/é#%.tspec"),
    ] {
        std::fs::create_dir_all(folder.path().join("new")).unwrap();
        assert_eq!(client.open(name, &format!("show far; import \"{path}\";")), json!([]));
        let place =
            client.ask("definition", name, json!({ "position": { "line": 0, "character": 6 } }));
        assert!(string(&place.unwrap()["uri"]).ends_with("/a%20b/%C3%A9%23%25.tspec"));
    }
}

#[test]
fn an_open_buffer_hides_its_file_until_it_is_closed() {
    let mut editor =
        Editor::open("import \"lib.tspec\";\nshow far;", &[("lib.tspec", "let far = 1;")]);
    assert_eq!(codes(&editor.client.open("lib.tspec", "let far = oops;")), ["E0201"]);
    assert_eq!(codes(&editor.settled()), ["E0503"]);
    let lib = editor.client.uri("lib.tspec");
    editor.client.notify("textDocument/didClose", json!({ "textDocument": { "uri": lib } }));
    assert_eq!(
        editor.client.wait(|message| message["params"]["uri"] == lib)["params"]["diagnostics"],
        json!([])
    );
    assert_eq!((editor.settled(), editor.hints()), (json!([]), vec!["1: = 1".to_string()]));
}

#[test]
fn changes_on_disk_are_seen_without_being_told() {
    let main =
        "import \"lib.tspec\";\nmachine G = load(\"gate.dot\");\nassert size(G.states) == wanted;";
    let mut editor = Editor::open(main, &[("lib.tspec", "let wanted = 2;")]);
    assert_eq!(codes(&editor.settled()), ["E0501"]);
    for (name, text, expected) in
        [("gate.dot", GATE, vec![]), ("lib.tspec", "let wanted = 30;", vec!["refuted"])]
    {
        editor.folder.write("draft", text);
        std::fs::rename(editor.folder.path().join("draft"), editor.folder.path().join(name))
            .unwrap();
        assert_eq!(codes(&editor.settled()), expected);
    }
}

#[test]
fn no_request_fails_on_an_example_that_is_cut_short() {
    let mut editor = Editor::open("", &[]);
    let examples = [
        include_str!("../../../examples/service.tspec"),
        include_str!("../../../examples/pairs.tspec"),
        include_str!("../../../examples/systems.tspec"),
    ];
    for text in examples {
        for (end, _) in text.match_indices([' ', ';', '(']).step_by(5) {
            let cut = format!("{}\n{}", &text[..end], &text[text.ceil_char_boundary(end + 30)..]);
            editor.set(&cut);
            let line = text[..end].matches('\n').count() as u32;
            let (around, at) =
                (range([line, 0, line, 999]), json!({ "line": line, "character": 999 }));
            let parameters = json!({ "position": at, "range": around, "newName": "fresh", "context": { "triggerKind": 1, "diagnostics": [], "includeDeclaration": true } });
            for method in [
                "completion",
                "hover",
                "definition",
                "references",
                "rename",
                "codeAction",
                "documentSymbol",
                "semanticTokens/full",
            ] {
                let answer = editor.client.ask(method, MAIN, parameters.clone());
                assert!(
                    answer.as_ref().err().is_none_or(|error| error["code"] == -32803),
                    "{method}: {answer:?}\n{cut}"
                );
            }
        }
    }
}

#[test]
fn a_file_that_is_open_by_two_names_has_the_text_edited_last() {
    let mut editor = Editor::open("show oops;", &[]);
    let other = format!("{}/./{MAIN}", editor.client.root);
    assert_eq!(editor.client.open(&other, "\n\nshow 1;"), json!([]));
    assert_eq!(editor.settled(), json!([]));
    editor.set("show 1 + true;");
    assert_eq!(codes(&editor.first), ["E0301"]);
}
