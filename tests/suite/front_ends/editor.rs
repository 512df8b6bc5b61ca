//! The editor's features as a library. `python/tests` drives them through the protocol.

use crate::planning::real_data::from_environment;
use crate::support::{Scratch, repository};
use questlab_pddl::{ErrorKind, Source, mended};
use questlab_search::Seed;
use questlab_search::planner::Limits;
use questlab_task::{GroundOptions, Task};
use questlab_workbench::Phase;
use questlab_workbench::editor::{Edit, Finding, Gravity, Position, Project, Workspace};
use rand::RngExt;
use std::path::{Path, PathBuf};

fn findings(workspace: &Workspace) -> Vec<Finding> {
    let review =
        |project: &Project| project.review(workspace, Phase::Reading, &Limits::default(), |_| {});
    workspace.projects().iter().flat_map(review).collect()
}

fn open(workspace: &mut Workspace, path: &Path) -> String {
    let text = Source::read(path).unwrap().text().to_owned();
    workspace.write(path, text.clone(), None);
    text
}

pub(crate) fn applied(text: &str, path: &Path, edits: &[Edit]) -> String {
    let mut text = text.to_owned();
    for edit in edits
        .iter()
        .rev()
        .filter(|edit| edit.place.document.path() == path)
    {
        text.replace_range(edit.place.at.clone(), &edit.text);
    }
    text
}

/// The reader is the judge: after a rename that missed a use or took too many, a name is undeclared.
fn assert_renames_keep_it_sound(paths: [&Path; 2], tries: usize) {
    let mut workspace = Workspace::default();
    let texts = paths.map(|path| open(&mut workspace, path));
    let errors = |workspace: &Workspace| {
        findings(workspace)
            .into_iter()
            .find(|it| it.gravity == Gravity::Error)
    };
    if errors(&workspace).is_some() {
        return;
    }
    let random = &mut Seed::new(1).generator();
    for side in (0..2).cycle().take(tries) {
        let offset = texts[side].floor_char_boundary(random.random_range(0..texts[side].len()));
        let Ok(edits) = workspace.rename(&workspace.document(paths[side]).unwrap(), offset, "éé")
        else {
            continue;
        };
        let mut renamed = workspace.clone();
        for (path, text) in paths.iter().zip(&texts) {
            renamed.write(path, applied(text, path, &edits), None);
        }
        let fault = errors(&renamed).map(|finding| finding.message);
        assert_eq!(fault, None, "{:?} at {offset}", paths[side]);
    }
}

#[test]
fn any_rename_keeps_a_task_sound() {
    let [domain, world] =
        ["domain", "world"].map(|name| repository(&format!("domains/zombie/{name}.pddl")));
    assert_renames_keep_it_sound([&domain, &world], 200);
}

#[test]
#[ignore = "needs the competitions' tasks"]
fn published_tasks_find_their_domains_need_no_mend_and_survive_renames() {
    let data = from_environment("QUESTLAB_SHARED").join("data");
    let mut seen = Vec::<PathBuf>::new();
    for table in [
        "ipc/optimal.tsv",
        "htn/total-order.tsv",
        "numeric/tasks.tsv",
    ]
    .map(|name| data.join(name))
    {
        for row in std::fs::read_to_string(&table).unwrap().lines().skip(1) {
            let paths: Vec<_> = row
                .split('\t')
                .take(2)
                .map(|cell| table.with_file_name(cell))
                .collect();
            let mut workspace = Workspace::default();
            let text = open(&mut workspace, &paths[1]);
            assert_eq!(workspace.projects()[0].files()[0].path(), paths[0]);
            assert!(
                paths
                    .iter()
                    .all(|path| mended(&Source::read(path).unwrap()).mends().is_empty())
            );
            if text.len() < 20_000 && !seen.contains(&paths[0]) {
                assert_renames_keep_it_sound([&paths[0], &paths[1]], 20);
                seen.push(paths[0].clone());
            }
        }
    }
    assert!(seen.len() > 50, "{}", seen.len());
}

#[test]
fn no_half_written_text_upsets_any_feature() {
    const TYPED: [&str; 12] = [
        "(",
        ")",
        "))",
        " - ",
        "?",
        ":",
        "é",
        "e\u{301}",
        "\r",
        ";",
        "(:action ",
        "(define ",
    ];
    let scratch = Scratch::new();
    scratch.run("new space .").expect(0, &[]);
    let random = &mut Seed::new(1).generator();
    for round in 0..600 {
        let path = scratch.path(["domain.pddl", "problem.pddl", "fragments/coin.pddl"][round % 3]);
        let mut text = std::fs::read_to_string(&path).unwrap();
        for _ in 0..random.random_range(1..4) {
            let start = text.floor_char_boundary(random.random_range(0..=text.len()));
            let end = text.floor_char_boundary(start + [0, 1, 9, 999][random.random_range(0..4)]);
            text.replace_range(start..end, TYPED[random.random_range(0..TYPED.len())]);
        }
        // Under another name it belongs to no space.
        let path = if round % 2 == 0 {
            path
        } else {
            path.with_extension("hddl")
        };
        let mut workspace = Workspace::default();
        workspace.write(&path, text.clone(), None);
        let document = workspace.document(&path).unwrap();
        let mut places: Vec<_> = document
            .outline()
            .into_iter()
            .map(|heading| heading.whole)
            .collect();
        for finding in findings(&workspace) {
            let edits = workspace
                .fixes(&finding)
                .into_iter()
                .flat_map(|fix| fix.edits);
            places.extend(edits.map(|edit| edit.place).chain([finding.place]));
        }
        for _ in 0..10 {
            let position = Position {
                line: random.random_range(0..25),
                character: random.random_range(0..60),
            };
            let offset = document.offset(position);
            places.extend(workspace.hover(&document, offset).map(|(place, _)| place));
            places.extend(
                workspace
                    .complete(&document, offset)
                    .map(|(place, _)| place),
            );
            places.extend(workspace.references(&document, offset, true));
        }
        assert!(
            places.iter().all(|place| place.positions().is_sorted()),
            "{text}"
        );
    }
}

#[test]
fn a_cancellation_stops_grounding() {
    let objects: String = (0..30).map(|number| format!(" o{number}")).collect();
    let model = crate::support::model(
        "(define (domain d) (:predicates (p ?a ?b ?c)) (:action a :parameters (?a ?b ?c) :effect (p ?a ?b ?c)))",
        &format!("(define (problem p) (:domain d) (:objects{objects}) (:goal (p o1 o2 o3)))"),
    );
    let options = GroundOptions::default();
    assert!(Task::ground(&model, &[], &options).is_ok());
    options.cancellation.cancel();
    assert_eq!(
        Task::ground(&model, &[], &options).unwrap_err().kind(),
        ErrorKind::OutOfTime
    );
}

#[test]
fn a_missing_type_is_marked_in_the_domain_although_the_problem_is_read_first() {
    let mut workspace = Workspace::default();
    let domain = "(define (domain d) (:predicates (has ?x - item)))";
    workspace.write(Path::new("none/d"), domain.into(), None);
    let problem = "(define (problem p) (:domain d) (:objects a - item) (:goal (has a)))";
    workspace.write(Path::new("none/p"), problem.into(), None);
    let marked: Vec<_> = findings(&workspace)
        .into_iter()
        .map(|it| it.place.document.path().to_owned())
        .collect();
    assert_eq!(marked, [Path::new("none/d"), Path::new("none/p")]);
}
