"""Nested builders stay live until their place is set, cleared or removed, as in Java."""

import pytest

from .generated_kinds.kinds_v1 import Tree
from .samples import UNKNOWN, names, tree


def test_changes_reach_the_parent_before_and_after_a_build():
    root = Tree.new_builder()
    deep = root.get_graft_builder().add_branches_builder().set_name("a")
    first = root.build()
    deep.set_name("b")
    assert names(first.graft) == ["a"]
    assert names(root.graft) == names(root.build().graft) == ["b"]


def test_live_elements_are_built_with_all_that_they_hold():
    root = Tree.new_builder()
    root.add_branches_builder()
    root.add_branches_builder().get_graft_builder()
    root.add_branches_builder().add_branches_builder().set_name("a").set_unknown_fields(UNKNOWN)
    empty, grafted, deep = root.build().branches
    assert (empty.has_graft(), grafted.has_graft()) == (False, True)
    assert (names(deep), deep.branches[0].get_unknown_fields()) == (["a"], UNKNOWN)


def test_asking_for_a_builder_makes_the_field_present():
    root = Tree.new_builder()
    graft = root.get_graft_builder()
    assert root.build().has_graft()
    assert graft is root.get_graft_builder() is root.get_graft_or_builder() is root.get_field_builder("graft")


def test_a_builder_follows_its_element_as_others_come_and_go():
    root = tree("", tree("a"), tree("b")).to_builder()
    second = root.get_branches_builder(1)
    root.add_branches_builder(0).set_name("c")
    root.remove_branches(1).add_branches(0, tree("d"))
    second.set_name("B")
    assert names(root.build()) == ["d", "c", "B"]
    assert second is root.get_branches_builder_list()[2] is root.get_branches_or_builder(2)
    assert second is root.get_repeated_field_builder("branches", 2)


def test_the_list_of_builders_is_live():
    root = tree("", tree("a"), tree("b")).to_builder()
    for branch in root.get_branches_builder_list():
        branch.set_name(branch.name.upper())
    assert names(root.build()) == ["A", "B"]


@pytest.mark.parametrize(
    "detach",
    [
        lambda root: root.clear(),
        lambda root: root.clear_graft().clear_branches().clear_leaf(),
        lambda root: root.set_graft(tree("a")).set_branches(0, tree("a")).set_buds(1),
        lambda root: root.clear_field("graft").remove_branches(0).clear_tip(),
        lambda root: root.set_field("graft", root.graft).set_field("branches", root.branches).set_label(""),
    ],
)
def test_a_detached_builder_no_longer_reaches_the_parent(detach):
    root = Tree.new_builder()
    graft, branch, leaf = root.get_graft_builder(), root.add_branches_builder(), root.get_leaf_builder()
    expected = detach(root).build()
    graft.set_height(1)
    branch.set_height(1)
    leaf.set_area(1)
    assert root.build() == expected


@pytest.mark.parametrize("as_source", [lambda message: message, Tree.to_builder, Tree.to_bytes])
def test_merging_keeps_builders_live(as_source):
    root = Tree.new_builder()
    graft, branch = root.get_graft_builder().set_height(5), root.add_branches_builder()
    root.merge_from(as_source(tree("", tree("b")).to_builder().set_graft(tree("g")).build()))
    assert (graft.name, graft.height) == ("g", 5)
    graft.set_height(6)
    branch.set_name("a")
    assert (root.build().graft.height, names(root)) == (6, ["a", "b"])


def test_a_builder_given_as_a_value_is_copied():
    child = Tree.new_builder().set_name("a")
    root = Tree.new_builder().set_graft(child).add_branches(child)
    child.set_name("b")
    assert [root.graft.name, *names(root)] == ["a", "a"]
    assert root.set_graft(root).build().graft.graft.name == "a"


def test_a_clone_shares_no_builder():
    root = Tree.new_builder()
    graft = root.get_graft_builder().set_name("a")
    clone = root.clone()
    graft.set_name("b")
    assert clone.graft.name == "a"
    clone.get_graft_builder().set_name("c")
    assert root.graft.name == "b"
