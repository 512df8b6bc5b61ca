//! The FF heuristic (Hoffmann and Nebel 2001), with hadd's best supporters (Keyder and Geffner 2008).

use super::{Heuristic, Node};
use crate::planner::relaxation::{Exploration, GOAL, Proposition, Relaxation, UNREACHED};
use questlab_pddl::{OpId, Task};
use std::rc::Rc;

pub(super) struct Ff {
    relaxation: Rc<Relaxation>,
    exploration: Exploration,
    /// The relaxed plan: each operator once, with the cost of the proposition that it is for.
    plan: Vec<(u32, OpId)>,
    is_ordered: bool,
    is_planned: Vec<bool>,
    agenda: Vec<Proposition>,
}

impl Ff {
    pub(super) fn new(task: &Task, relaxation: Rc<Relaxation>, is_ordered: bool) -> Self {
        let (exploration, is_planned) =
            (Exploration::new(&relaxation), vec![false; task.operators().len()]);
        Self {
            relaxation,
            exploration,
            plan: Vec::new(),
            is_ordered,
            is_planned,
            agenda: Vec::new(),
        }
    }
}

impl Heuristic for Ff {
    fn estimate(&mut self, node: &Node<'_>) -> Option<f64> {
        let Self { relaxation, exploration, plan, is_planned, agenda, .. } = self;
        plan.drain(..).for_each(|(_, op)| is_planned[op.index()] = false);
        exploration.run::<true>(relaxation, node.state, false)?;
        let mut total = 0_u64;
        agenda.push(GOAL);
        while let Some(proposition) = agenda.pop() {
            let action =
                std::mem::replace(&mut exploration.supporters[proposition as usize], UNREACHED);
            if action == UNREACHED {
                continue;
            }
            agenda.extend(relaxation.preconditions.get(action));
            if let Some(op) = relaxation.operators[action as usize]
                && !std::mem::replace(&mut is_planned[op.index()], true)
            {
                plan.push((exploration.costs[proposition as usize], op));
                total += u64::from(relaxation.costs[action as usize]);
            }
        }
        if self.is_ordered {
            plan.sort_unstable();
        }
        Some(total as f64 / relaxation.scale)
    }

    fn preferred(&self, out: &mut Vec<OpId>) {
        out.extend(self.plan.iter().map(|&(_, op)| op));
    }
}
