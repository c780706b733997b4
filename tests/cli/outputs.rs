//! Tables, `verify` and the schema.

use crate::support::*;

#[test]
fn the_schema_is_in_step_with_the_types() {
    let schema = Sandbox::empty().succeed(&["schema"]).out;
    assert!(schema == include_str!("../../schemas/spec.schema.json"), "run `make schema`");
}

#[test]
fn tables_keep_their_layout() {
    for protocol in ["nested", "paper"] {
        let models = "[[super_learner]]\nkind = 'linear'\n[[super_learner]]\nkind = 'forest'\nmeasures = ['semi_metrics', 'covariates']\ntrees = 20";
        let sandbox =
            Sandbox::new(&format!("protocol = '{protocol}'{DATASET}{SMALL}{models}"), trials());
        let printed = sandbox.ok("run").out;
        assert_eq!(printed, sandbox.read("out/summary.md"));
        let tables = ["table2.md", "table3.md", "table3.tex"]
            .map(|file| sandbox.read(&format!("out/{file}")));
        insta::assert_snapshot!(protocol, [printed, tables.join("\n")].join("\n"));
    }
}

#[test]
fn simulated_data_is_called_simulated_in_every_table() {
    let spec = "[[dataset]]\nname = 'd'\nkind = 'pointer'\nsimulate = { question = 'employee-level', respondents = 40 }\n\
                label = 'condition'\nkeep = { question = 'employee-level' }";
    let sandbox = Sandbox::new(&format!("{spec}{SMALL}"), "");
    sandbox.ok("run");
    for (table, format) in
        itertools::iproduct!(["summary", "table2", "table3"], ["md", "csv", "tex"])
    {
        assert_mentions(&sandbox.read(&format!("out/{table}.{format}")), &["(simulated)"]);
    }
}

#[test]
fn users_text_stays_text() {
    let data = trials().replace("hard", "=1+1|<b>50%_&").replace("\np0,", "\n@p0,");
    let sandbox = Sandbox::new(&format!("{}{SMALL}", DATASET.replace("\"d\"", "\"../x\"")), data);
    sandbox.ok("run");
    assert!(!sandbox.path("x").exists());
    assert_mentions(&sandbox.read("out/%2E%2E%2Fx/predictions.csv"), &[",'@p0/0,'=1+1|"]);
    assert_mentions(&sandbox.read("out/summary.md"), &[r"=1+1\|&lt;b&gt;50%\_&amp;"]);
    assert_mentions(
        &sandbox.read("out/summary.tex"),
        &[r"=1+1\textbar{}\textless{}b\textgreater{}50\%\_\&"],
    );
}

#[test]
fn verify_lists_what_moved_and_changes_nothing() {
    let sandbox = Sandbox::new(&format!("{DATASET}{SMALL}"), trials());
    sandbox.refuses("verify", &["no results"]);
    sandbox.ok("run");
    std::fs::remove_file(sandbox.path("out/d/predictions.csv")).unwrap();
    sandbox.ok("verify");
    sandbox.write(
        "out/d/scores.csv",
        sandbox.read("out/d/scores.csv").replace("baseline,0.625", "baseline,0.6"),
    );
    sandbox.write("out/table2.md", "edited");
    let before = sandbox.files("out");
    let answer = sandbox.call(&["verify", "spec.toml", "--out", "out"]);
    assert_eq!(
        (answer.status, answer.out.as_str()),
        (1, "d/scores.csv: majority accuracy moved from 0.6 to 0.625\ntable2.md: differs\n")
    );
    assert!(sandbox.files("out") == before);
}

#[test]
fn results_go_to_a_folder_named_after_the_spec() {
    let sandbox = Sandbox::new(&format!("{DATASET}{SMALL}"), trials());
    sandbox.succeed(&["run", "spec.toml"]);
    let manifest: serde_json::Value =
        serde_json::from_str(&sandbox.read("results/spec/manifest.json")).unwrap();
    assert_eq!(manifest["datasets"][0]["files"][0]["sha256"][0], sandbox.sha256("data.csv"));
    assert_eq!(manifest["datasets"][0]["models"]["learner"][0]["kind"], "kncd");
}
