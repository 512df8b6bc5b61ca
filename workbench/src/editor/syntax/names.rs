//! Every name in a file, with what it stands for and where it is declared.

use questlab_pddl::Source;
use questlab_pddl::syntax::{CALL_FIELDS, FILE_KINDS, Node, is_numeric, is_operator};
use std::ops::Range;

/// Names of different kinds never clash.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A domain.
    Domain,
    /// A type.
    Type,
    /// A constant or an object.
    Object,
    /// A predicate or a function.
    Symbol,
    /// An object, or a function without its parentheses. Only its declaration can tell.
    Value,
    /// An action or a task.
    Callee,
    /// A method.
    Method,
    /// A variable.
    Variable,
}

/// What a declaration says.
#[derive(Clone, Debug)]
pub struct Declared {
    /// Such as "predicate".
    pub what: &'static str,
    /// Its type, or its parents. Several stand for `either`, and none for `object`.
    pub types: Vec<String>,
    /// The same for each parameter.
    pub parameters: Vec<Vec<String>>,
    /// The list that declares it alone, or else its name.
    pub form: Range<usize>,
}

/// One place where a name stands.
#[derive(Clone, Debug)]
pub struct Name {
    /// In lower case.
    pub text: String,
    /// Where.
    pub at: Range<usize>,
    /// What it names.
    pub kind: Kind,
    /// For a variable, where it holds.
    pub scope: Option<Range<usize>>,
    /// Set where it is declared.
    pub declared: Option<Box<Declared>>,
    /// For an argument, the position among the names of what it is given to, and its own there.
    pub argument_of: Option<(usize, usize)>,
    /// For what is declared or used as a function.
    pub is_function: bool,
}

/// A list such as `(:init ...)`.
#[derive(Clone, Debug)]
pub struct Section {
    /// Its first word.
    pub keyword: String,
    /// Where that stands.
    pub keyword_at: Range<usize>,
    /// The whole list.
    pub at: Range<usize>,
    /// What follows the keyword.
    pub items: Vec<Range<usize>>,
}

/// A `(define ...)`.
#[derive(Clone, Debug)]
pub struct Definition {
    /// One of [`FILE_KINDS`].
    pub kind: String,
    /// The domain that it defines or is for.
    pub domain: Option<String>,
    /// The list that names it.
    pub header: Range<usize>,
    /// Its sections.
    pub sections: Vec<Section>,
}

/// The definitions and the names of a file.
#[derive(Clone, Debug, Default)]
pub struct Index {
    /// In the order of the text.
    pub definitions: Vec<Definition>,
    /// Likewise.
    pub names: Vec<Name>,
}

impl Name {
    /// Whether both name one thing, if their files belong together.
    pub fn is_same(&self, other: &Self) -> bool {
        let is_value = |kind| matches!(kind, Kind::Object | Kind::Symbol);
        let kinds_fit = match (self.kind, other.kind) {
            (Kind::Value, kind) | (kind, Kind::Value) if is_value(kind) => true,
            (one, other) => one == other,
        };
        kinds_fit && self.text == other.text && self.scope == other.scope
    }
}

struct Walker {
    names: Vec<Name>,
    /// The variables that hold here, each with its scope.
    variables: Vec<(String, Range<usize>)>,
    section: Range<usize>,
}

impl Walker {
    fn add(&mut self, node: &Node<'_>, kind: Kind) -> Option<&mut Name> {
        let text = node.word()?.to_owned();
        let scope = (kind == Kind::Variable).then(|| {
            let bound = self.variables.iter().rfind(|(name, _)| *name == text);
            bound.map_or(&self.section, |(_, scope)| scope).clone()
        });
        let at = node.span.range();
        self.names.push(Name {
            text,
            at,
            kind,
            scope,
            declared: None,
            argument_of: None,
            is_function: false,
        });
        self.names.last_mut()
    }

    fn declare(&mut self, node: &Node<'_>, kind: Kind, what: &'static str, form: &Node<'_>) {
        if let Some(name) = self.add(node, kind) {
            let form = form.span.range();
            name.is_function = what == "function";
            name.declared = Some(Box::new(Declared {
                what,
                types: Vec::new(),
                parameters: Vec::new(),
                form,
            }));
        }
    }

    fn types(&mut self, node: &Node<'_>) -> Vec<String> {
        let nodes = node
            .form()
            .map_or(std::slice::from_ref(node), |(_, types)| types);
        nodes
            .iter()
            .filter_map(|node| Some(self.add(node, Kind::Type)?.text.clone()))
            .collect()
    }

    /// Declares each name, and gives its types. Variables hold within `scope`.
    fn typed_list(
        &mut self,
        items: &[Node<'_>],
        kind: Kind,
        what: &'static str,
        scope: &Node<'_>,
    ) -> Vec<Vec<String>> {
        let first = self.names.len();
        let mut untyped = first;
        let mut items = items.iter();
        while let Some(item) = items.next() {
            if item.word() == Some("-") {
                let last = self.names.len();
                let types = items
                    .next()
                    .map(|node| self.types(node))
                    .unwrap_or_default();
                for declared in self.names[untyped..last]
                    .iter_mut()
                    .flat_map(|name| &mut name.declared)
                {
                    declared.types.clone_from(&types);
                }
                untyped = self.names.len();
            } else if let Some(word) = item.word() {
                if kind == Kind::Variable {
                    self.variables.push((word.to_owned(), scope.span.range()));
                }
                self.declare(item, kind, what, item);
            }
        }
        self.names[first..]
            .iter()
            .flat_map(|name| &name.declared)
            .map(|it| it.types.clone())
            .collect()
    }

    /// Declares variables, as the parameters of the name at this position if it is a declaration.
    fn parameters(&mut self, items: &[Node<'_>], scope: &Node<'_>, owner: usize) {
        let parameters = self.typed_list(items, Kind::Variable, "variable", scope);
        let owner = self
            .names
            .get_mut(owner)
            .filter(|name| name.kind != Kind::Variable);
        if let Some(declared) = owner.and_then(|name| name.declared.as_mut()) {
            declared.parameters = parameters;
        }
    }

    fn signatures(&mut self, items: &[Node<'_>], what: &'static str) {
        for (position, item) in items.iter().enumerate() {
            if position > 0 && items[position - 1].word() == Some("-") {
                self.types(item);
            } else if let Some([head, parameters @ ..]) = item.list() {
                let owner = self.names.len();
                self.declare(head, Kind::Symbol, what, item);
                self.parameters(parameters, item, owner);
            }
        }
    }

    fn term(&mut self, node: &Node<'_>, kind: Kind) -> Option<&mut Name> {
        match node.word() {
            Some(word) if word.starts_with('?') => self.add(node, Kind::Variable),
            Some(word) if word.parse::<f64>().is_ok() && !word.starts_with(char::is_alphabetic) => {
                None
            }
            Some(_) => self.add(node, kind),
            None => {
                self.formula(node, true);
                None
            }
        }
    }

    fn atom(&mut self, items: &[Node<'_>], kind: Kind, is_function: bool) {
        let owner = self.names.len();
        let Some(head) = self.add(&items[0], kind) else {
            return;
        };
        head.is_function = is_function;
        for (position, argument) in items[1..].iter().enumerate() {
            if let Some(name) = self.term(argument, Kind::Object) {
                name.argument_of = Some((owner, position));
            }
        }
    }

    fn formula(&mut self, node: &Node<'_>, is_number: bool) {
        let items = node.list().unwrap_or_default();
        match node.form() {
            Some(("forall" | "exists", [variables, body @ ..])) => {
                let outer = self.variables.len();
                self.typed_list(
                    variables.list().unwrap_or_default(),
                    Kind::Variable,
                    "variable",
                    node,
                );
                self.formulas(body);
                self.variables.truncate(outer);
            }
            Some(("at", [end, body])) if end.word() == Some("end") && body.list().is_some() => {
                self.formula(body, false)
            }
            Some(("is-violated" | "total-time", _)) => {}
            Some((head, operands)) if is_numeric(head) => {
                for operand in operands {
                    self.term(
                        operand,
                        if matches!(head, "=" | "assign") {
                            Kind::Value
                        } else {
                            Kind::Symbol
                        },
                    );
                }
            }
            Some((head, operands)) if is_operator(head) => self.formulas(operands),
            Some(_) => self.atom(items, Kind::Symbol, is_number),
            None => self.formulas(items),
        }
    }

    fn formulas(&mut self, nodes: &[Node<'_>]) {
        for node in nodes {
            self.formula(node, false);
        }
    }

    fn calls(&mut self, node: &Node<'_>) {
        match (node.form(), node.list()) {
            (Some(("and", calls)), _) => {
                for call in calls {
                    self.calls(call);
                }
            }
            (Some((_label, [call])), _) if call.list().is_some() => self.calls(call),
            (Some(_), Some(items)) => self.atom(items, Kind::Callee, false),
            _ => {}
        }
    }

    fn fields(&mut self, items: &[Node<'_>], section: &Node<'_>, owner: usize) {
        for pair in items.windows(2) {
            let list = pair[1].list().unwrap_or_default();
            match pair[0].word() {
                Some(":parameters") => self.parameters(list, section, owner),
                Some(":vars") => _ = self.typed_list(list, Kind::Variable, "variable", section),
                Some(":ordering" | ":order") => {}
                Some(field) if CALL_FIELDS.contains(&field) => self.calls(&pair[1]),
                _ => self.formula(&pair[1], false),
            }
        }
    }

    fn section(&mut self, node: &Node<'_>) {
        let Some((keyword, items)) = node.form() else {
            return;
        };
        self.variables.clear();
        self.section = node.span.range();
        let owner = self.names.len();
        match (keyword, items) {
            (":domain", [name]) => _ = self.add(name, Kind::Domain),
            (":types", _) => _ = self.typed_list(items, Kind::Type, "type", node),
            (":constants", _) => _ = self.typed_list(items, Kind::Object, "constant", node),
            (":objects", _) => _ = self.typed_list(items, Kind::Object, "object", node),
            (":predicates", _) => self.signatures(items, "predicate"),
            (":functions", _) => self.signatures(items, "function"),
            (":action" | ":task" | ":method", [name, ..]) => {
                let (kind, what) = match keyword {
                    ":action" => (Kind::Callee, "action"),
                    ":task" => (Kind::Callee, "task"),
                    _ => (Kind::Method, "method"),
                };
                self.declare(name, kind, what, node);
                self.fields(items, node, owner);
            }
            (":htn", _) => self.fields(items, node, owner),
            (":derived", [head, body @ ..]) => {
                if let Some([name, parameters @ ..]) = head.list() {
                    self.add(name, Kind::Symbol);
                    self.parameters(parameters, node, owner);
                }
                self.formulas(body);
            }
            (":metric", [_, measure]) => _ = self.term(measure, Kind::Symbol),
            _ => self.formulas(items),
        }
    }

    fn definition(&mut self, node: &Node<'_>) -> Option<Definition> {
        let ("define", [header, parts @ ..]) = node.form()? else {
            return None;
        };
        let (kind, named) = header
            .form()
            .filter(|(kind, _)| FILE_KINDS.contains(kind))?;
        let first = self.names.len();
        if let ("domain", [name]) = (kind, named) {
            self.declare(name, Kind::Domain, "domain", header);
        }
        let mut sections = Vec::new();
        for part in parts {
            self.section(part);
            sections.extend(part.form().map(|(keyword, items)| Section {
                keyword: keyword.to_owned(),
                keyword_at: part.head_span().range(),
                at: part.span.range(),
                items: items.iter().map(|item| item.span.range()).collect(),
            }));
        }
        let domain = self.names[first..]
            .iter()
            .find(|name| name.kind == Kind::Domain);
        let domain = domain.map(|name| name.text.clone());
        Some(Definition {
            kind: kind.to_owned(),
            domain,
            header: header.span.range(),
            sections,
        })
    }
}

impl Index {
    /// Of a source that was [mended](questlab_pddl::mended).
    pub fn of(source: &Source) -> Self {
        let mut walker = Walker {
            names: Vec::new(),
            variables: Vec::new(),
            section: 0..0,
        };
        let definitions = super::nodes(source)
            .iter()
            .filter_map(|node| walker.definition(node))
            .collect();
        Self {
            definitions,
            names: walker.names,
        }
    }

    /// The position of the name that a cursor touches.
    pub fn position_at(&self, offset: usize) -> Option<usize> {
        let position = self
            .names
            .partition_point(|name| name.at.start <= offset)
            .checked_sub(1)?;
        (offset <= self.names[position].at.end).then_some(position)
    }

    /// The sections of all its definitions.
    pub fn sections(&self) -> impl Iterator<Item = &Section> {
        self.definitions
            .iter()
            .flat_map(|definition| &definition.sections)
    }
}
