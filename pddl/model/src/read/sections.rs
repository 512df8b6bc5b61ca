//! The frame of a file: `(define (domain name) sections...)`, and what each section may be.

use super::file_kind::FileKind;
use super::pasted::defines;
use super::reader::Reader;
use super::story::tells_of_story;
use crate::input::diagnostic::Diagnostic;
use crate::input::sexpr::{Node, Span};
use crate::input::source::Source;

pub(super) const TEMPORAL: &str = "temporal planning (durations, timed literals and deadlines)";

/// The feature behind a keyword that is valid in some dialect of PDDL, but not supported here.
pub(super) fn unsupported_feature(keyword: &str) -> Option<&'static str> {
    Some(match keyword {
        ":durative-action" | ":duration" | "within" | "always-within" | "hold-during"
        | "hold-after" => TEMPORAL,
        ":process" | ":event" => "continuous change (PDDL+)",
        ":agent" | ":private" => "multi-agent planning",
        "believes" => "planning with beliefs",
        "oneof" | "probabilistic" | "unknown" | ":observe" => {
            "planning with an uncertain start or with sensing. Only effects may be left to chance"
        }
        ":goal-reward" => "PPDDL's rewards. Use action costs, or a persona",
        ":task" | ":method" | ":htn" | ":expansion" => {
            "hierarchical task networks, which only `plan`, `validate`, `check`, `test` and `play` take"
        }
        ":timeless" | ":safety" | ":extends" | ":situation" => "PDDL 1.2",
        _ => return None,
    })
}

/// Declaring a requirement commits to nothing: it is the use of a feature that is refused.
pub(super) const REQUIREMENTS: &str = ":strips :typing :negative-preconditions :disjunctive-preconditions \
    :equality :existential-preconditions :universal-preconditions :quantified-preconditions \
    :conditional-effects :adl :derived-predicates :action-costs :numeric-fluents :fluents \
    :object-fluents :durative-actions :duration-inequalities :continuous-effects :time \
    :timed-initial-literals :preferences :constraints :domain-axioms :intentionality :expression-variables :delegation :hierarchy \
    :method-preconditions :htn :htn-method-prec :non-deterministic :probabilistic-effects";

pub(super) struct Definition<'n, 's> {
    kind: FileKind,
    header: Span,
    sections: Vec<(&'n str, &'n Node<'s>)>,
}

impl Definition<'_, '_> {
    fn has(&self, keyword: &str) -> bool {
        self.sections.iter().any(|&(found, _)| found == keyword)
    }
}

impl Reader<'_> {
    pub(super) fn definition<'n, 's>(
        &mut self,
        source: &Source,
        nodes: &'n [Node<'s>],
        kind: FileKind,
    ) -> Option<Definition<'n, 's>> {
        let wanted = format!("`(define ({} NAME) ...)`", kind.keyword());
        // Files of the first competitions open with this Lisp form.
        let is_package = |node: &Node<'_>| matches!(node.form(), Some(("in-package", _)));
        // One file may hold a domain and its problems, and serve as both.
        let has_own = nodes.iter().any(|node| defines(node, kind.keyword()));
        let is_other = |node: &Node<'_>| match kind {
            FileKind::Domain => has_own && defines(node, "problem"),
            FileKind::Problem => has_own && defines(node, "domain"),
            FileKind::Fragment => false,
        };
        let mut nodes = nodes
            .iter()
            .filter(|node| !is_package(node) && !is_other(node));
        let Some(node) = nodes.next() else {
            let empty = Diagnostic::error(format!("the file is empty: expected {wanted}"))
                .with_code("syntax");
            self.record(empty.at(source.locate(0..0)));
            return None;
        };
        let Some(("define", [header, sections @ ..])) = node.form() else {
            return self.expected(&wanted, node);
        };
        if let Some(extra) = nodes.next() {
            let message = format!(
                "{} stands after the end of the definition",
                extra.describe()
            );
            return self.fail("syntax", extra.span, message);
        }
        let name = match header.form() {
            Some((found, [name])) if found == kind.keyword() => self.name(name)?,
            Some((found @ ("domain" | "problem" | "fragment"), [_])) => {
                let message = format!("expected a {}, but this defines a {found}", kind.keyword());
                let help = "the domain file comes first, and the problem file second";
                self.report(
                    header.span,
                    Diagnostic::error(message)
                        .with_code("wrong-file-kind")
                        .with_help(help),
                );
                return None;
            }
            _ => return self.expected(&format!("`({} NAME)`", kind.keyword()), header),
        };
        match kind {
            FileKind::Domain => self.model.domain_name = name.into(),
            FileKind::Problem => self.model.problem_name = name.into(),
            FileKind::Fragment => {}
        }
        let sections = sections
            .iter()
            .filter_map(|node| self.section(node, kind))
            .collect();
        Some(Definition {
            kind,
            header: header.span,
            sections,
        })
    }

    fn section<'n, 's>(
        &mut self,
        node: &'n Node<'s>,
        kind: FileKind,
    ) -> Option<(&'n str, &'n Node<'s>)> {
        let Some((keyword, rest)) = node.form() else {
            return self.expected("a section such as `(:action ...)` or `(:init ...)`", node);
        };
        let is_hierarchical = matches!(
            (kind, keyword),
            (FileKind::Domain, ":task" | ":method") | (FileKind::Problem, ":htn")
        );
        if kind.sections().split(' ').any(|known| known == keyword)
            || is_hierarchical && self.networks.is_some()
        {
            return Some((keyword, node));
        }
        match unsupported_feature(keyword) {
            Some(_) if rest.is_empty() => None,
            Some(feature) => self.unsupported(node.head_span(), keyword, feature),
            None => {
                let mut message = format!("a {} has no section `{keyword}`", kind.keyword());
                if let (FileKind::Domain, ":tasks" | ":methods" | ":actions") = (kind, keyword) {
                    message += &format!(
                        ": each has a section `{}` of its own",
                        keyword.trim_end_matches('s')
                    );
                }
                let diagnostic = Diagnostic::error(message)
                    .with_code("unknown-section")
                    .suggesting(keyword, kind.sections().split(' '))
                    .with_help(format!("its sections are {}", kind.sections()));
                self.report(node.head_span(), diagnostic);
                self.leave_unread(node);
                None
            }
        }
    }

    pub(super) fn read_sections(&mut self, definitions: &[Definition<'_, '_>]) {
        const ORDER: &str = ":domain :requirements :types :constants :objects :predicates \
                             :functions :derived :action :axiom :task :method :htn :init :goal \
                             :constraints :metric";
        let has = |keyword| definitions.iter().any(|definition| definition.has(keyword));
        self.is_hierarchical = has(":task") || has(":htn");
        self.is_story |= definitions
            .iter()
            .flat_map(|it| &it.sections)
            .any(|(_, node)| tells_of_story(node));
        for stage in ORDER.split(' ') {
            for definition in definitions {
                self.file_kind = definition.kind;
                self.offers_repairs = definition.kind != FileKind::Fragment;
                self.in_domain_body =
                    matches!(stage, ":derived" | ":action" | ":axiom" | ":method")
                        || stage == ":constraints" && definition.kind == FileKind::Domain;
                self.in_signature = matches!(stage, ":predicates" | ":functions");
                let sections = definition
                    .sections
                    .iter()
                    .filter(|&&(found, _)| found == stage);
                for (count, &(_, node)) in sections.enumerate() {
                    if count == 1 && matches!(stage, ":goal" | ":metric" | ":htn") {
                        self.fail::<()>(
                            "repeated-section",
                            node.head_span(),
                            format!("a second `{stage}` section"),
                        );
                    }
                    if self.read_section(node).is_none() {
                        match (stage, node.list()) {
                            (":types" | ":constants" | ":objects", _) => self.leave_unread(node),
                            (":action" | ":task", Some([_, name, ..])) => self.leave_unread(name),
                            _ => {}
                        }
                    }
                }
            }
            if stage == ":types"
                && let Some(found) = self.model.check_type_cycles()
            {
                self.record(found);
            }
        }
        for problem in definitions
            .iter()
            .filter(|found| found.kind == FileKind::Problem)
        {
            if !problem.has(":domain") {
                self.warn(
                    "missing-section",
                    problem.header,
                    "the problem has no `(:domain NAME)`".into(),
                );
            }
            // A section that was misspelt has its error already.
            let has_stray_section = self
                .diagnostics
                .iter()
                .any(|found| found.code() == "unknown-section");
            if !problem.has(":goal") && !problem.has(":htn") && !has_stray_section {
                self.fail::<()>(
                    "missing-section",
                    problem.header,
                    "the problem has no `(:goal ...)`",
                );
            }
        }
        if (has(":task") || has(":method"))
            && !has(":htn")
            && !self.lacks_problem
            && let Some(problem) = definitions.last()
        {
            self.fail::<()>(
                "missing-section",
                problem.header,
                "the domain has tasks, but the problem has no `(:htn ...)`",
            );
        }
        self.lint_networks();
        self.start_total_cost_at_zero();
        self.state_type_tests();
        for found in self.model.check_derived() {
            self.record(found);
        }
    }

    fn read_section(&mut self, node: &Node<'_>) -> Option<()> {
        let (keyword, items) = node.form()?;
        self.scope.clear();
        match keyword {
            ":domain" => self.domain_reference(node)?,
            ":requirements" => {
                for item in items {
                    _ = self.requirement(item);
                }
            }
            ":types" => self.declare_types(items)?,
            ":constants" => self.declare_objects(items, true)?,
            ":objects" => self.declare_objects(items, false)?,
            ":predicates" => self.declare_predicates(items),
            ":functions" => self.declare_functions(items),
            ":derived" => self.axiom(node)?,
            ":action" => self.action(node)?,
            ":axiom" => self.event(node)?,
            ":task" => self.declare_task(node)?,
            ":method" => self.method(node)?,
            ":htn" => self.initial_network(node)?,
            ":init" => {
                for item in items {
                    _ = self.initial(item);
                }
            }
            ":goal" => self.goal(node)?,
            ":constraints" => {
                for item in items {
                    let required = self.constraints(item, true).unwrap_or_default();
                    self.model.constraints.extend(required);
                }
            }
            _ => self.metric(node)?,
        }
        Some(())
    }

    fn domain_reference(&mut self, node: &Node<'_>) -> Option<()> {
        let [name] = self.operands(node, "NAME")?;
        let written = self.name(name)?;
        let actual = &self.model.domain_name;
        if written != &**actual {
            let message = format!("this names domain `{written}`, but the domain is `{actual}`");
            let warning = Diagnostic::warning(message).with_code("wrong-domain-name");
            self.report(name.span, warning.suggesting(written, [&**actual]));
        }
        Some(())
    }

    fn requirement(&mut self, node: &Node<'_>) -> Option<()> {
        let Some(flag) = node.word() else {
            return self.expected("a requirement such as `:typing`", node);
        };
        if !REQUIREMENTS.split(' ').any(|known| known == flag) {
            let unknown = Diagnostic::warning(format!("unknown requirement `{flag}`"))
                .with_code("unknown-requirement");
            self.report(node.span, unknown.suggesting(flag, REQUIREMENTS.split(' ')));
        }
        self.model.requirements.push((flag.into(), node.span));
        Some(())
    }
}
