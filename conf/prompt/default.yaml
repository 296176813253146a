# Every word that a prompt holds. Entries are str.format templates.
# A prompt is: system; then task, legends, instruction, examples, graph and target.
name: default

system: You answer questions about graphs accurately.

tasks:
  node_class: >-
    Predict the class of the «TARGET_NODE» in an undirected graph. Linked nodes tend to have the
    same class. The classes are: {options}.
  cycle: Decide whether the «TARGET_NODE» lies on a cycle of an undirected graph.
  reachability: Decide whether a path joins the two nodes of the «TARGET_PAIR» in an undirected graph.
  shortest_path: >-
    Count the edges on a shortest path between the two nodes of the «TARGET_PAIR» in an undirected
    graph. If no path joins them, the answer is inf.
  max_flow: >-
    Find the maximum flow between the two nodes of the «TARGET_PAIR» in an undirected graph where
    every edge has capacity 1.
  triangle_count: Count the triangles in an undirected graph.
  triangle_member: >-
    Decide whether the three nodes of the «TARGET_TRIPLE» form a triangle in an undirected graph.
  node_count: Count the nodes of the graph.
  edge_count: Count the edges of the graph.
  node_degree: Give the degree of the target node, counting edges in and out.
  preorder: List the nodes of the tree in preorder, with children in written order.
  postorder: List the nodes of the tree in postorder, with children in written order.
  level_order: List the nodes of the tree in level order, with children in written order.
  reformulate: Rewrite the graph in another format.
  preference: |-
    Rewrite the graph in one of these three formats, whichever you prefer.
    An ASCII tree:
    a
    ├── b
    └── c
    An edge list:
    (a,b)
    (a,c)
    An adjacency list:
    a: [b,c]
    b: []
    c: []

instruction:
  generate: "Work it out step by step, then end with one line in this form: {form}"
  score: "Reply with one line in this form: {form}"
  rewrite: Reply with the new graph alone, between <graph> and </graph>.

# Under clarify=true, this follows a reply in which no answer was found.
clarify: "Give your final answer alone, as one line in this form: {form}"

answer:
  lead: "«ANSWER» "
  boolean:
    form: «ANSWER» Yes/No
    positive: "Yes"
    negative: "No"
  number:
    form: «ANSWER» number
  nodes:
    form: «ANSWER» node, node, ...
  option:
    form: «ANSWER» Class(node):class
    lead: "«ANSWER» Class({node}):"

examples:
  item: "Example:\n{scene}\n{answer}"
  end: "Now the graph to answer for:"

hops: The graph is shown only up to distance {hops} from the target; the question is about all of it.

# Under solver=retrieve, where the graph does not fit whole.
part: Only a part of the graph is shown, chosen for this question; the question is about all of it.

target:
  node: «TARGET_NODE» {nodes}
  pair: «TARGET_PAIR» {nodes}
  triple: «TARGET_TRIPLE» {nodes}

none: (none)
between_nodes: ", "
between_options: ", "

ignore_direction: For this question, take every edge to lead both ways.

# A layout's legend is followed by `direction` for a directed graph, and `weights` for a weighted one.
weighted_neighbor: "{node} (weight {weight})"
# This follows it for a graph with relations, unless the layout has `relations` of its own.
relations: >-
  An edge's relations stand in brackets after the node that it leads to, and read from its start to
  that node.

triples:
  legend: «GRAPH» has one line for each edge, as (head, relation, tail).
  direction: "The edges are directed: each leads from its head to its tail only."
  weights: An edge of weight w is written (head, relation, tail, weight w).
  relations: null
  block: "«GRAPH»\n{lines}"
  edge: ({u}, {relation}, {v})
  weighted_edge: ({u}, {relation}, {v}, weight {weight})
  isolated: "Nodes with no edge: {nodes}"
  unnamed: is linked to
  directed:
    block: "«GRAPH»\ndirected\n{lines}"
    unnamed: points to

tuples:
  legend: «GRAPH» lists the nodes, then the edges; (u, v) is an edge between u and v.
  direction: "The edges are directed: (u, v) leads from u to v only."
  weights: An edge of weight w is written (u, v, weight w).
  block: "«GRAPH»\nNodes: {nodes}\nEdges: {edges}"
  edge: ({u}, {v})
  weighted_edge: ({u}, {v}, weight {weight})
  between: " "
  directed:
    block: "«GRAPH»\ndirected\nNodes: {nodes}\nEdges: {edges}"
    edge: ({u}, {v})
    weighted_edge: ({u}, {v}, weight {weight})

arrows:
  legend: «GRAPH» lists the nodes, then has one line for each edge, with an arrow between its ends.
  direction: "The edges are directed: u -> v leads from u to v only."
  weights: Each edge is followed by its weight.
  block: "«GRAPH»\nNodes: {nodes}\n{edges}"
  edge: "{u} <-> {v}"
  weighted_edge: "{u} <-> {v} (weight {weight})"
  between: "\n"
  directed:
    block: "«GRAPH»\ndirected\nNodes: {nodes}\n{edges}"
    edge: "{u} -> {v}"
    weighted_edge: "{u} -> {v} (weight {weight})"

adjacency:
  legend: «GRAPH» has one line for each node, with its neighbors after the colon, or (none).
  direction: "The edges are directed: a node's line lists only the nodes that its edges lead to."
  weights: Each neighbor is followed by the weight of the edge to it.
  block: "«GRAPH»\n{lines}"
  line: "{node}: {neighbors}"
  isolated: "{node}: (none)"
  directed:
    block: "«GRAPH»\ndirected\n{lines}"
    line: "{node}: {neighbors}"
    isolated: "{node}: (none)"

incident:
  legend: «GRAPH» lists the nodes, then says what each is linked to.
  direction: "The edges are directed: each leads from a node to one that it points to."
  weights: Each neighbor is followed by the weight of the edge to it.
  block: "«GRAPH»\nNodes: {nodes}\n{lines}"
  line: Node {node} is linked to {neighbors}.
  isolated: Node {node} has no links.
  directed:
    block: "«GRAPH»\ndirected\nNodes: {nodes}\n{lines}"
    line: Node {node} points to {neighbors}.
    isolated: Node {node} points to no node.

matrix:
  legend: «GRAPH» is an adjacency matrix; the cell in row u and column v tells whether an edge joins u to v.
  direction: "The edges are directed: each leads from its row's node to its column's node only."
  weights: A cell holds the weight of its edge, or - where there is no edge.
  relations: An edge's relations stand in brackets in its cell, and read from row to column.
  block: "«GRAPH»\nRows and columns: {nodes}\n{lines}"
  line: "{node}: {cells}"
  between: " "
  no_weight: "-"
  directed:
    block: "«GRAPH»\ndirected\nRows and columns: {nodes}\n{lines}"

json:
  legend: The graph is given in JSON; [u, v] is an edge between u and v.
  direction: "The edges are directed: [u, v] leads from u to v only."
  weights: An edge of weight w is written [u, v, w].
  relations: An edge's relation follows u and v, before any weight, and reads from u to v.

# A legend introduces a graph in this format, and a request asks for one.
formats:
  edge_list:
    legend: It is given as an edge list, (from,to).
    direction: The edges are directed.
    weights: An edge of weight w is written (from,to, weight w).
    request: "Write it as an edge list, like:\n(a,b)\n(a,c)"
  adjacency_list:
    legend: "It is given as an adjacency list, from: [to]."
    direction: The edges are directed.
    weights: Each node in a list is followed by the weight of the edge to it.
    request: "Write it as an adjacency list, like:\na: [b,c]\nb: []\nc: []"
  ascii_tree:
    legend: It is given as an ASCII tree, with the root on top.
    direction: "The edges are directed: each leads from a parent to its child only."
    weights: Each child is followed by the weight of the edge from its parent.
    request: "Write it as an ASCII tree, like:\na\n├── b\n└── c"
  graphml:
    legend: It is given in GraphML.
    direction: "The edges are directed: each leads from its source to its target only."
    weights: Each edge holds its weight.
    relations: Each edge holds its relation, which reads from its source to its target.
    request: Write it in GraphML.

# Right replies, for examples and for the warm-up.
rewrite:
  block: "<graph>\n{graph}\n</graph>"
  trace: "<think>\n{block}\n</think>\n{answer}"

labels:
  legend: >-
    «WL_LABELS» ranks the nodes by Weisfeiler-Leman refinement; WL(i):k gives node i the rank k.
    The closer two ranks are, the more alike the two neighborhoods are.
  block: "«WL_LABELS»\n{items}"
  item: WL({node}):{value}
  between: ", "

colors:
  legend: >-
    «COLORS» shows each node's structural role; Color(i):c gives node i the color c. Nodes of
    similar color have similar neighborhoods.
  block: "«COLORS»\n{items}"
  item: Color({node}):{value}
  between: ", "

degrees:
  legend: «DEGREES» counts the edges at each node; Degree(i):k means that node i has k edges.
  block: "«DEGREES»\n{items}"
  item: Degree({node}):{value}
  between: ", "

communities:
  legend: >-
    «COMMUNITIES» divides the nodes into densely linked groups; Community(i):k puts node i in
    group k.
  block: "«COMMUNITIES»\n{items}"
  item: Community({node}):{value}
  between: ", "

node_types:
  legend: «NODE_TYPES» gives the type of each node.
  block: "«NODE_TYPES»\n{items}"
  item: Type({node}):{value}
  between: ", "

edge_types:
  legend: >-
    «EDGE_TYPES» gives the types of the edges. A type after u -> v reads from u to v, and one after
    u <-> v reads both ways.
  block: "«EDGE_TYPES»\n{items}"
  one_way: "{u} -> {v}: {types}"
  both_ways: "{u} <-> {v}: {types}"
  between: "\n"
  between_types: ", "

classes:
  legend: «CLASSES» gives the classes that are known.
  block: "«CLASSES»\n{items}"
  item: Class({node}):{value}
  between: "\n"

texts:
  legend: «TEXTS» gives the nodes' own words.
  block: "«TEXTS»\n{items}"
  item: Text({node}):{value}
  between: "\n"

# What solver=code and solver=tools say of a graph that they need not show.
hidden:
  directed: The graph is directed.
  undirected: The graph is undirected.
  weighted: Its edges have weights.
  unweighted: Its edges have no weights.
  relations: "An edge has a relation, which reads from its start to its end: {relations}."

code:
  rules: "Write a Python program that computes the answer. These variables are defined already:\n{variables}"
  attributes: ", and its edges have {names}"
  variables:
    G: "- G: the graph, as a networkx {kind}. Its nodes are strings{attributes}."
    edges: "- nodes: a list of strings.\n- edges: a list that has each edge once, as ({entries})."
    query_1: "- query: a list with the target node, query[0]."
    query_2: "- query: a list of the target nodes, in order: query[0], query[1] and so on."
    classes: "- classes: a dict from node to class, for the nodes whose class is known."
    options: "- options: a list of the possible answers."
    node_types: "- node_types: a dict from node to type."
  imports:
    networkx: >-
      You may import networkx, and math, collections, heapq, itertools, functools and the like. There
      is no numpy or scipy, and no file or input.
    plain: >-
      You may import math, collections, heapq, itertools, functools and the like. There is no
      networkx, numpy or scipy, and no file or input.
  request: >-
    Do not make up a graph of your own. Set the variable `answer` to {answer}. Reply with a short
    program, with no example, in one block that starts with ```python.
  answers:
    boolean: True or False
    number: a number
    node: a node
    nodes: a list of nodes, in order, or to "impossible" if the task allows that
    node_set: a list of nodes, which may be empty
    edge_set: a list of pairs of nodes, which may be empty
    assignment: a dict from each node to a whole number
    option: one of the options
    choice: one of the options
    text: a short string
    other: "a string of the form: {form}"
  no_program: Your reply has no program. Write it in one block that starts with ```python.
  cut_off: Your reply was cut off. Write only the program, as short as you can and with no comments.
  failed: "The program gave no answer.\n{error}{printed}\nReply with the whole program, corrected."
  printed: "\nIt printed:\n{output}"

tools:
  rules: >-
    Look at the graph by calling the tools, as often as you need. Once you know the answer, end with
    one line in this form: {form}
  annotations: >-
    The tool node also tells of a node's place in the graph. Nodes with close WL labels, or of
    similar color, have similar neighborhoods.
  last_turn: "You cannot call a tool again. Give your answer now, as one line in this form: {form}"
  # For protocol=text.
  text:
    rules: |-
      These are the tools:
      {tools}
      To call one, write this and then stop, and the result comes in the next message:
      <tool_call>{{"name": "TOOL", "arguments": {{"NAME": "VALUE"}}}}</tool_call>
    result: "<tool_response>{result}</tool_response>"
  describe:
    neighbors: List the nodes that an edge joins to a node. A long list comes in pages.
    node: Give a node's number of edges, and what else is known of it.
    edge: Tell whether an edge leads from source to target, with its weight and relations if any.
    find: List the nodes whose names have these words.

graphtext:
  role: >-
    Decide which class a node of a graph belongs to, from the labels of the nodes related to it.
    The options are [{options}].
  examples: These are solved already.
  example: "{tree}\n<question>Which class does this node have?</question>\n<answer>{answer}</answer>"
  transition: Now for a new node.
  query: |-
    {tree}
    <question>Which class does this node have?</question>
    The options are [{options}].
    Put the letter that you choose between <answer> and </answer>.
  lead: <answer>
  ordinals: [zeroth, first, second, third, fourth]
  tags:
    root: information
    choice: neighbor_labels
    text: center_node_text
    aky_t: "{ordinal}-order_pseudo_labels"
    a0x_t: center_node_feature
    akx_t: "{ordinal}-order_smoothed_feature"
    spd0: center_node
    spdk: "{ordinal}-hop_neighbor"
    a0x_sim: feature_similarity_graph
    akx_sim: "{ordinal}-order_feature_similarity_graph"
    ppr: ppr

llaga:
  # The vectors go in place of <graph>. All that comes before it is computed once.
  question: >-
    Each node of a graph has one of {count} classes: {options}. Name the class of the node at the
    center of this graph: <graph>

# The texts that OFA embeds.
ofa:
  node: "feature node. title and abstract: {text}"
  link: feature edge. one paper cites the other.
  task: prompt node. find the topic of a paper.
  class: "prompt node. topic: {name}. {description}"
  prompt_edge: prompt edge.

# Node names for tlg_f. A larger graph goes on with Rachel2, Monica2 and so on.
people: [
  Rachel, Monica, Phoebe, Joey, Chandler, Ross, Gunther, Janice, Mike, Carol,
  Susan, Ben, Emma, Richard, Emily, Frank, Alice, David, Judy, Jack,
  Ursula, Estelle, Barry, Mindy, Julie, Pete, Kathy, Mona, Charlie, Erica,
  Paolo, Eddie, Joshua, Gary, Janine, Paul, Elizabeth, Amy, Jill, Nora,
  Leonard, Sandra, Mark, Sophie, Gavin, Kate, Bonnie, Doug, Terry, Chloe,
]
