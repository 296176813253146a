# The graph as a story about friends, in the style of Talk like a Graph (Fatemi et al., 2024).
defaults:
  - default
  - _self_

name: story

system: >-
  You will read about a group of people. Each person is a node of a graph, and each friendship is
  an edge.

tasks:
  node_class: >-
    Everyone in this circle of friends belongs to one club, and friends tend to join the same one.
    The clubs are: {options}. Which club does the person in question belong to?
  graph_class: "What kind of group do these people form, taken as a whole? The kinds are: {options}."
  link: >-
    Are the two people in question friends? If they are, the story leaves that friendship out.
    Half of all such pairs are friends.
  cycle: >-
    Can a letter go from friend to friend and come back to the person in question, without using a
    friendship twice? Every friendship goes both ways.
  reachability: >-
    Can a letter get from one of the two people in question to the other, passed on by friends?
    Every friendship goes both ways.
  shortest_path: >-
    A letter goes from friend to friend between the two people in question. How many times must it
    be handed over, at the least? Every friendship goes both ways. If it cannot arrive, say inf.
  max_flow: >-
    One of the two people in question sends letters to the other through friends. Each friendship
    can carry one letter, either way. How many letters can arrive at most?
  triangle_count: >-
    How many sets of three people are all friends with one another? Every friendship goes both ways.
  triangle_member: >-
    Are the three people in question all friends with one another? Every friendship goes both ways.
  node_count: How many people are there?
  edge_count: How many friendships are there?
  node_degree: >-
    In how many friendships is the person in question? One-way friendships count, from either end.
  preorder: >-
    These people form a family tree. Name them all in preorder, each parent before the children,
    and children in the order in which they are written.
  postorder: >-
    These people form a family tree. Name them all in postorder, each parent after the children,
    and children in the order in which they are written.
  level_order: >-
    These people form a family tree. Name them all generation by generation, and children in the
    order in which they are written.
  reformulate: Write down who is friends with whom again, in another format.
  preference: |-
    Write down who is friends with whom again, in whichever of these three formats you like best.
    As an ASCII tree:
    a
    ├── b
    └── c
    As an edge list:
    (a,b)
    (a,c)
    As an adjacency list:
    a: [b,c]
    b: []
    c: []
  has_cycle: >-
    Can anyone's letter go from friend to friend and come back, without using a friendship twice? A
    one-way friendship carries it one way only, and two opposite ones bring it back.
  edge_exists: >-
    Are the two people in question friends? If friendships are one-way, the first must follow the
    second.
  bipartite: >-
    Can everyone be put into two rooms so that no two friends share a room? A room may stay empty.
    Take every friendship to go both ways.
  components: >-
    Into how many circles do these people fall, if no friendship joins two circles and none can be
    split further? Someone with no friend is a circle alone. Take every friendship to go both ways.
  diameter: >-
    A letter always takes the fewest handovers between friends. What is the most that it needs, over
    all pairs of people who can reach each other? With no friendship, say 0. Take every friendship
    to go both ways.
  clustering: >-
    Among the pairs of friends of the person in question, what share are friends themselves? With
    fewer than two friends, say 0. Take every friendship to go both ways. Give a decimal, to within
    0.01.
  distance: >-
    Handing a letter to a friend costs that friendship's weight. What is the least that it costs to
    get one from the first person in question to the second? A one-way friendship carries it one way
    only. Give the exact number, or inf if it cannot arrive.
  flow: >-
    The first person in question sends money to the second through friends. A friendship can carry
    up to its weight, and a one-way friendship one way only. How much can arrive at most? Give the
    exact number, or 0 if nothing can.
  neighbors: >-
    Who are the friends of the person in question? If friendships are one-way, name only those whom
    that person follows. Name them in any order, or say none.
  predecessors: >-
    Who follows the person in question? In a friendship that goes both ways, each follows the other.
    Name them in any order, or say none.
  common_neighbors: >-
    Who is friends with both of the people in question? Take every friendship to go both ways. Name
    them in any order, or say none.
  nodes_at_depth: >-
    A letter from the person in question always takes the fewest handovers. Whom does it reach after
    exactly as many as the given depth? A one-way friendship carries it one way only. Name them in
    any order, or say none.
  bridges: >-
    Which friendships, if just that one ended, would leave its two people with no chain of friends
    between them? Take every friendship to go both ways, and two opposite ones as one. Name them as
    pairs of people in any order, or say none.
  route: >-
    Handing a letter to a friend costs that friendship's weight, or 1 if there are no weights. Whose
    hands does it pass on a cheapest way from the first person in question to the second? Name them
    in order, with both of those and nobody twice. A one-way friendship carries it one way only. Any
    cheapest way will do. If it cannot arrive, say impossible.
  bfs_order: >-
    The person in question starts a rumor. In the order in which they heard it, people take turns to
    tell all their friends who have not, in any order. A one-way friendship carries it one way only.
    Name everyone who hears it once, in the order of hearing, starting with that person.
  dfs_order: >-
    The person in question starts a rumor. It is always passed on by the latest hearer who still has
    a friend who has not heard it, to any one such friend. A one-way friendship carries it one way
    only. Name everyone who hears it once, in the order of hearing, starting with that person.
  topological_order: >-
    Line everyone up, each person once, so that each stands before all whom they follow. Any such
    line will do.
  spanning_tree: >-
    Keeping up a friendship costs its weight, or 1 if there are no weights. Which should be kept, at
    the least cost and with no ring of friends, so that all who were joined by a chain of friends
    still are? Take every friendship to go both ways; of two between the same people, the cheaper
    counts. Name them as pairs of people. Any cheapest choice will do.
  matching: >-
    Pair up friends for a dance, nobody twice, with as many pairs as possible. Take every friendship
    to go both ways. Name the pairs. Any largest choice will do.
  coloring: >-
    Seat everyone at as few tables as possible, so that no two friends share a table. Take every
    friendship to go both ways. Give each person's table, as their color, by a whole number. Any
    such seating will do.
  hamilton_path: >-
    A letter should pass from friend to friend through everyone's hands exactly once. It may start
    anywhere and need not come back. A one-way friendship carries it one way only. Name the people
    in order. Any such way will do. If there is none, say impossible.
  tsp: >-
    A letter should pass from friend to friend through everyone's hands exactly once, and come back.
    Each handover costs that friendship's weight, and a one-way friendship carries it one way only.
    Name the people of a cheapest round in order, from any start, which you may repeat at the end.
    If there is no such round, say impossible.
  max_clique: >-
    Name as many people as possible who are all friends with one another. Take every friendship to
    go both ways. Any largest such group will do.
  vertex_cover: >-
    Invite as few people as possible, so that of every two friends at least one is invited. Take
    every friendship to go both ways. Any smallest guest list will do.
  relation_chain: >-
    The person in question passes a letter along the first of the «RELATIONS», each receiver passes
    it along the next, and so on, always in the way that the tie points. Who can hold it at the
    end? Name them all, in any order.
  relation_count: >-
    To how many people does a tie of the kind «RELATION» point from the person in question?
  relation_intersection: >-
    The first person in question sends a letter along the «FIRST_RELATIONS» in turn, and the second
    sends one along the «SECOND_RELATIONS», always in the way that a tie points. Who can end up
    with both? Name them all, in any order.
  free_boolean: &free Read the story, and answer the «QUESTION» after it.
  free_node: *free
  free_node_set: *free
  free_nodes: *free
  free_number: *free
  free_text: *free
  free_choice: Read the story, and answer the «QUESTION» after it with one of its «OPTIONS».
  free_decimal: Read the story, and answer the «QUESTION» after it, to within 0.01.

instruction:
  generate: "Think it through, and finish with a line like this: {form}"
  score: "Answer with a line like this: {form}"

answer:
  lead: "The answer is: "
  boolean: {form: "The answer is: Yes/No"}
  number: {form: "The answer is: number"}
  nodes: {form: "The answer is: person, person, ..."}
  option: {form: "The answer is: its name", lead: "The answer is: "}

hops: >-
  The story tells only of people at most {hops} friendships away from those in question; the
  question is about everyone.

target:
  node: The person in question, the target node, is {nodes}.
  pair: The two people in question, the target nodes, are {nodes}.
  triple: The three people in question, the target nodes, are {nodes}.

ignore_direction: For this question, take every friendship to go both ways.

tuples:
  legend: The story names the people, and then each friendship.
  direction: 'Friendships are one-way: "u follows v" leads from u to v only.'
  weights: Each friendship has a weight.
  block: "The people are {nodes}.\n{edges}"
  edge: "{u} and {v} are friends."
  weighted_edge: "{u} and {v} are friends (weight {weight})."
  directed:
    block: "The people are {nodes}.\n{edges}"
    edge: "{u} follows {v}."
    weighted_edge: "{u} follows {v} (weight {weight})."
arrows:
  legend: The story names the people, and then draws each friendship as an arrow.
  direction: "Friendships are one-way: u -> v means that u follows v, and leads from u to v only."
  weights: Each friendship is followed by its weight.
  block: "The people are {nodes}.\n{edges}"
  directed:
    block: "The people are {nodes}.\n{edges}"
adjacency:
  legend: The story lists each person's friends.
  direction: 'Friendships are one-way: "u follows v" leads from u to v only.'
  weights: Each friend is followed by the weight of that friendship.
  block: "Here is who knows whom.\n{lines}"
  line: "The friends of {node} are {neighbors}."
  isolated: "{node} has no friends."
  directed:
    block: "Here is who follows whom.\n{lines}"
    line: "Those whom {node} follows are {neighbors}."
    isolated: "{node} follows nobody."
incident:
  legend: The story names the people, and then tells whom each is friends with.
  direction: 'Friendships are one-way: "u follows v" leads from u to v only.'
  weights: Each friend is followed by the weight of that friendship.
  block: "The people are {nodes}.\n{lines}"
  line: "{node} is friends with {neighbors}."
  isolated: "{node} is friends with nobody."
  directed:
    block: "The people are {nodes}.\n{lines}"
    line: "{node} follows {neighbors}."
    isolated: "{node} follows nobody."
matrix:
  legend: A chart has a row and a column for each person; a cell tells whether the two are friends.
  direction: "Friendships are one-way: the row's person follows the column's."
  weights: A cell holds the weight of the friendship, or - where there is none.
  block: "The rows and columns of the chart: {nodes}\n{lines}"
  directed:
    block: "The rows and columns of the chart: {nodes}\n{lines}"
json:
  legend: The people and their friendships are given in JSON; [u, v] means that u and v are friends.
  direction: "Friendships are one-way: [u, v] means that u follows v, and leads from u to v only."
  weights: A friendship of weight w is written [u, v, w].

labels:
  legend: Everyone has a rank. People of close ranks have similar circles of friends.
  block: "{items}"
  item: "{node} has rank {value}."
  between: " "
colors:
  legend: Everyone wears a color. People in similar colors have similar circles of friends.
  block: "{items}"
  item: "{node} wears {value}."
  between: " "
degrees:
  legend: The story counts each person's friendships.
  block: "{items}"
  item: "{node} is in {value} friendships."
  between: " "
communities:
  legend: People of one neighborhood have many friendships among them.
  block: "{items}"
  item: "{node} lives in neighborhood {value}."
  between: " "
classes:
  legend: The clubs of some people are known.
  block: "{items}"
  item: "{node} belongs to {value}."
