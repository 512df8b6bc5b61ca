//! A generated library, before it is text.

use crate::problem::Problem;
use questlab_pddl::list;
use questlab_search::Generator;
use rand::RngExt;

pub(super) struct Draft {
    pub(super) domain: String,
    /// It ends within the table of the root, `main`, before its goal.
    pub(super) index: String,
    world: Problem,
    goal: Vec<String>,
}

impl Draft {
    pub(super) fn new(domain: &str, index: &str) -> Self {
        Self {
            domain: domain.into(),
            index: index.into(),
            world: Problem::default(),
            goal: Vec::new(),
        }
    }

    pub(super) fn object(&mut self, name: String, ty: &str) -> String {
        self.world.object(&name, ty);
        name
    }

    /// So many objects, named by their type and a number.
    pub(super) fn objects(&mut self, ty: &str, count: usize) -> Vec<String> {
        (1..=count)
            .map(|number| self.object(format!("{ty}{number}"), ty))
            .collect()
    }

    pub(super) fn fact<const N: usize>(&mut self, predicate: &str, arguments: [&str; N]) {
        self.world.fact(predicate, arguments);
    }

    pub(super) fn goal(&mut self, predicate: &str, object: &str) {
        self.goal.push(list(predicate, [object]));
    }

    pub(super) fn link(&mut self, one: &str, other: &str) {
        self.fact("path", [one, other]);
        self.fact("path", [other, one]);
    }

    /// Links each place to an earlier one, and gives the position of that for all but the first.
    pub(super) fn link_as_tree(
        &mut self,
        places: &[String],
        generator: &mut Generator,
    ) -> Vec<usize> {
        let parents: Vec<_> = (1..places.len())
            .map(|place| generator.random_range(..place))
            .collect();
        for (place, &parent) in places[1..].iter().zip(&parents) {
            self.link(&places[parent], place);
        }
        parents
    }

    pub(super) fn files(self, name: &str, search: &str) -> [(&'static str, String); 3] {
        let world = self.world.text(name, name, "(:goal (and))");
        let [search, goal] = [search.to_owned(), list("and", self.goal)].map(toml::Value::from);
        let index = format!(
            "format = 1\nroot = \"main\"\nsearch = {search}\n{}goals.done = {goal}\n",
            self.index
        );
        [
            ("quests.toml", index),
            ("domain.pddl", self.domain),
            ("world.pddl", world),
        ]
    }
}
