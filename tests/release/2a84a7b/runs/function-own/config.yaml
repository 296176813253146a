format: 1
command: evaluate
name: node_cls
seed: 0
limit: null
repeats: 1
clarify: false
variants: null
min_distance: 3
connected: false
balanced: false
hops: null
shots: 0
show_text: null
text_words: 64
wl:
  scope: sample
  rounds: null
  device: auto
arms: {}
wordings: null
context: sample
text_encoder: sentence-transformers/all-MiniLM-L6-v2
breakdown: []
distance_bins: null
ask:
  question: null
  query: []
  draw: null
report:
  against: null
  metric: accuracy
  runs: []
  rows: null
  columns: null
  order: []
  only: []
  names: null
  totals: false
  intervals: true
  caption: null
run_dir: runs/function-own
shard:
  index: null
  count: null
cache: true
cache_dir: null
data:
  root: null
  seed: 0
  split: test
  _target_: graphllm.data.synthetic.SyntheticGraphs
  name: synthetic
  families:
  - er
  - ba
  sizes:
  - 8
  per_size: 1
  directed: null
  weights: null
  min_diameter: null
  shuffle: true
  edge_probability: 0.2
  min_attachment: 4
  ring_neighbors: null
  rewiring: null
  blocks: null
  within_probability: null
  between_probability: null
llm:
  _target_: graphllm.llm.function.FunctionModel
  model: always_yes
  name: null
  revision: null
  context_window: null
  decoding: auto
  max_new_tokens: 256
  temperature: 0.0
  top_p: 1.0
  top_k: null
  thinking: null
  device: auto
  dtype: auto
  batch_tokens: null
  chat_template: null
  base_url: null
  api_key_env: null
  tokenizer: null
  reasoning_effort: null
  extra_body: null
  omit_fields: null
  rename_fields: null
  concurrency: 8
  max_retries: 6
  timeout: 600
  max_wait: 300
  input_price: null
  output_price: null
  max_cost: null
wandb:
  mode: disabled
  project: graphllm
  entity: null
task:
  cycle:
    _target_: graphllm.tasks.structural.Cycle
    balanced: false
encoder:
  tlg_a:
    _target_: graphllm.encoders.structure.StructureEncoder
    nodes: integers
    edges: tuples
    labels: false
    palette: null
    hops: null
baseline:
  majority:
    _target_: graphllm.methods.controls.Majority
palette:
  names:
  - red
  - crimson
  - orange
  - lime
  - green
  - lime
  - teal
  starts:
  - 0
  - 11.765
  - 28.236
  - 72.706
  - 96.471
  - 131.765
  - 143.765
prompt:
  name: default
  system: You answer questions about graphs accurately.
  tasks:
    node_class: 'Predict the class of the «TARGET_NODE» in an undirected graph. Linked
      nodes tend to have the same class. The classes are: {options}.'
    cycle: Decide whether the «TARGET_NODE» lies on a cycle of an undirected graph.
    reachability: Decide whether a path joins the two nodes of the «TARGET_PAIR» in
      an undirected graph.
    shortest_path: Count the edges on a shortest path between the two nodes of the
      «TARGET_PAIR» in an undirected graph. If no path joins them, the answer is inf.
    max_flow: Find the maximum flow between the two nodes of the «TARGET_PAIR» in
      an undirected graph where every edge has capacity 1.
    triangle_count: Count the triangles in an undirected graph.
    triangle_member: Decide whether the three nodes of the «TARGET_TRIPLE» form a
      triangle in an undirected graph.
    node_count: Count the nodes of the graph.
    edge_count: Count the edges of the graph.
    node_degree: Give the degree of the target node, counting edges in and out.
    preorder: List the nodes of the tree in preorder, with children in written order.
    postorder: List the nodes of the tree in postorder, with children in written order.
    level_order: List the nodes of the tree in level order, with children in written
      order.
    reformulate: Rewrite the graph in another format.
    preference: 'Rewrite the graph in one of these three formats, whichever you prefer.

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

      c: []'
  instruction:
    generate: 'Work it out step by step, then end with one line in this form: {form}'
    score: 'Reply with one line in this form: {form}'
    rewrite: Reply with the new graph alone, between <graph> and </graph>.
  clarify: 'Give your final answer alone, as one line in this form: {form}'
  answer:
    lead: '«ANSWER» '
    boolean:
      form: «ANSWER» Yes/No
      positive: 'Yes'
      negative: 'No'
    number:
      form: «ANSWER» number
    nodes:
      form: «ANSWER» node, node, ...
    option:
      form: «ANSWER» Class(node):class
      lead: '«ANSWER» Class({node}):'
  examples:
    item: 'Example:

      {scene}

      {answer}'
    end: 'Now the graph to answer for:'
  hops: The graph is shown only up to distance {hops} from the target; the question
    is about all of it.
  target:
    node: «TARGET_NODE» {nodes}
    pair: «TARGET_PAIR» {nodes}
    triple: «TARGET_TRIPLE» {nodes}
  none: (none)
  between_nodes: ', '
  between_options: ', '
  ignore_direction: For this question, take every edge to lead both ways.
  weighted_neighbor: '{node} (weight {weight})'
  tuples:
    legend: «GRAPH» lists the nodes, then the edges; (u, v) is an edge between u and
      v.
    direction: 'The edges are directed: (u, v) leads from u to v only.'
    weights: An edge of weight w is written (u, v, weight w).
    block: '«GRAPH»

      Nodes: {nodes}

      Edges: {edges}'
    edge: ({u}, {v})
    weighted_edge: ({u}, {v}, weight {weight})
    between: ' '
    directed:
      block: '«GRAPH»

        directed

        Nodes: {nodes}

        Edges: {edges}'
      edge: ({u}, {v})
      weighted_edge: ({u}, {v}, weight {weight})
  arrows:
    legend: «GRAPH» lists the nodes, then has one line for each edge, with an arrow
      between its ends.
    direction: 'The edges are directed: u -> v leads from u to v only.'
    weights: Each edge is followed by its weight.
    block: '«GRAPH»

      Nodes: {nodes}

      {edges}'
    edge: '{u} <-> {v}'
    weighted_edge: '{u} <-> {v} (weight {weight})'
    between: '

      '
    directed:
      block: '«GRAPH»

        directed

        Nodes: {nodes}

        {edges}'
      edge: '{u} -> {v}'
      weighted_edge: '{u} -> {v} (weight {weight})'
  adjacency:
    legend: «GRAPH» has one line for each node, with its neighbors after the colon,
      or (none).
    direction: 'The edges are directed: a node''s line lists only the nodes that its
      edges lead to.'
    weights: Each neighbor is followed by the weight of the edge to it.
    block: '«GRAPH»

      {lines}'
    line: '{node}: {neighbors}'
    isolated: '{node}: (none)'
    directed:
      block: '«GRAPH»

        directed

        {lines}'
      line: '{node}: {neighbors}'
      isolated: '{node}: (none)'
  incident:
    legend: «GRAPH» lists the nodes, then says what each is linked to.
    direction: 'The edges are directed: each leads from a node to one that it points
      to.'
    weights: Each neighbor is followed by the weight of the edge to it.
    block: '«GRAPH»

      Nodes: {nodes}

      {lines}'
    line: Node {node} is linked to {neighbors}.
    isolated: Node {node} has no links.
    directed:
      block: '«GRAPH»

        directed

        Nodes: {nodes}

        {lines}'
      line: Node {node} points to {neighbors}.
      isolated: Node {node} points to no node.
  matrix:
    legend: «GRAPH» is an adjacency matrix; the cell in row u and column v tells whether
      an edge joins u to v.
    direction: 'The edges are directed: each leads from its row''s node to its column''s
      node only.'
    weights: A cell holds the weight of its edge, or - where there is no edge.
    block: '«GRAPH»

      Rows and columns: {nodes}

      {lines}'
    line: '{node}: {cells}'
    between: ' '
    no_weight: '-'
    directed:
      block: '«GRAPH»

        directed

        Rows and columns: {nodes}

        {lines}'
  json:
    legend: The graph is given in JSON; [u, v] is an edge between u and v.
    direction: 'The edges are directed: [u, v] leads from u to v only.'
    weights: An edge of weight w is written [u, v, w].
  formats:
    edge_list:
      legend: It is given as an edge list, (from,to).
      direction: The edges are directed.
      weights: An edge of weight w is written (from,to, weight w).
      request: 'Write it as an edge list, like:

        (a,b)

        (a,c)'
    adjacency_list:
      legend: 'It is given as an adjacency list, from: [to].'
      direction: The edges are directed.
      weights: Each node in a list is followed by the weight of the edge to it.
      request: 'Write it as an adjacency list, like:

        a: [b,c]

        b: []

        c: []'
    ascii_tree:
      legend: It is given as an ASCII tree, with the root on top.
      direction: 'The edges are directed: each leads from a parent to its child only.'
      weights: Each child is followed by the weight of the edge from its parent.
      request: 'Write it as an ASCII tree, like:

        a

        ├── b

        └── c'
    graphml:
      legend: It is given in GraphML.
      direction: 'The edges are directed: each leads from its source to its target
        only.'
      weights: Each edge holds its weight.
      request: Write it in GraphML.
  rewrite:
    block: '<graph>

      {graph}

      </graph>'
    trace: '<think>

      {block}

      </think>

      {answer}'
  labels:
    legend: «WL_LABELS» ranks the nodes by Weisfeiler-Leman refinement; WL(i):k gives
      node i the rank k. The closer two ranks are, the more alike the two neighborhoods
      are.
    block: '«WL_LABELS»

      {items}'
    item: WL({node}):{value}
    between: ', '
  colors:
    legend: «COLORS» shows each node's structural role; Color(i):c gives node i the
      color c. Nodes of similar color have similar neighborhoods.
    block: '«COLORS»

      {items}'
    item: Color({node}):{value}
    between: ', '
  degrees:
    legend: «DEGREES» counts the edges at each node; Degree(i):k means that node i
      has k edges.
    block: '«DEGREES»

      {items}'
    item: Degree({node}):{value}
    between: ', '
  communities:
    legend: «COMMUNITIES» divides the nodes into densely linked groups; Community(i):k
      puts node i in group k.
    block: '«COMMUNITIES»

      {items}'
    item: Community({node}):{value}
    between: ', '
  node_types:
    legend: «NODE_TYPES» gives the type of each node.
    block: '«NODE_TYPES»

      {items}'
    item: Type({node}):{value}
    between: ', '
  edge_types:
    legend: «EDGE_TYPES» gives the types of the edges. A type after u -> v reads from
      u to v, and one after u <-> v reads both ways.
    block: '«EDGE_TYPES»

      {items}'
    one_way: '{u} -> {v}: {types}'
    both_ways: '{u} <-> {v}: {types}'
    between: '

      '
    between_types: ', '
  classes:
    legend: «CLASSES» gives the classes that are known.
    block: '«CLASSES»

      {items}'
    item: Class({node}):{value}
    between: '

      '
  texts:
    legend: «TEXTS» gives the nodes' own words.
    block: '«TEXTS»

      {items}'
    item: Text({node}):{value}
    between: '

      '
  graphtext:
    role: Decide which class a node of a graph belongs to, from the labels of the
      nodes related to it. The options are [{options}].
    examples: These are solved already.
    example: '{tree}

      <question>Which class does this node have?</question>

      <answer>{answer}</answer>'
    transition: Now for a new node.
    query: '{tree}

      <question>Which class does this node have?</question>

      The options are [{options}].

      Put the letter that you choose between <answer> and </answer>.'
    lead: <answer>
    ordinals:
    - zeroth
    - first
    - second
    - third
    - fourth
    tags:
      root: information
      choice: neighbor_labels
      text: center_node_text
      aky_t: '{ordinal}-order_pseudo_labels'
      a0x_t: center_node_feature
      akx_t: '{ordinal}-order_smoothed_feature'
      spd0: center_node
      spdk: '{ordinal}-hop_neighbor'
      a0x_sim: feature_similarity_graph
      akx_sim: '{ordinal}-order_feature_similarity_graph'
      ppr: ppr
  llaga:
    question: 'Each node of a graph has one of {count} classes: {options}. Name the
      class of the node at the center of this graph: <graph>'
  ofa:
    node: 'feature node. title and abstract: {text}'
    link: feature edge. one paper cites the other.
    task: prompt node. find the topic of a paper.
    class: 'prompt node. topic: {name}. {description}'
    prompt_edge: prompt edge.
  people:
  - Rachel
  - Monica
  - Phoebe
  - Joey
  - Chandler
  - Ross
  - Gunther
  - Janice
  - Mike
  - Carol
  - Susan
  - Ben
  - Emma
  - Richard
  - Emily
  - Frank
  - Alice
  - David
  - Judy
  - Jack
  - Ursula
  - Estelle
  - Barry
  - Mindy
  - Julie
  - Pete
  - Kathy
  - Mona
  - Charlie
  - Erica
  - Paolo
  - Eddie
  - Joshua
  - Gary
  - Janine
  - Paul
  - Elizabeth
  - Amy
  - Jill
  - Nora
  - Leonard
  - Sandra
  - Mark
  - Sophie
  - Gavin
  - Kate
  - Bonnie
  - Doug
  - Terry
  - Chloe
arm_definitions:
  tlg_a:
    encoder:
      prompt: ${prompt}
      hops: ${hops}
      shots: ${shots}
      wl: ${wl}
      show_text: ${oc.select:show_text,null}
      text_words: ${oc.select:text_words,64}
      _target_: graphllm.encoders.structure.StructureEncoder
      nodes: integers
      edges: tuples
      labels: false
      palette: null
  majority:
    baseline:
      _target_: graphllm.methods.controls.Majority
versions:
  python: 3.11.7
  graphllm: 0.1.0
  torch: 2.13.0+cpu
  torch-geometric: 2.8.1
  transformers: 5.27.1
  networkx: 3.6.1
  openai: 3.76.1
model:
  function: always_yes
identity:
  seed: 0
  repeats: 1
  data.name: synthetic
  data.sizes:
  - 8
  data.per_size: 1
  data.seed: 0
  data.split: test
  data.families:
  - er
  - ba
  data.shuffle: true
  data.edge_probability: 0.2
  data.min_attachment: 4
  task.cycle.balanced: false
  shots: 0
  wl.scope: sample
  palette.names:
  - red
  - crimson
  - orange
  - lime
  - green
  - lime
  - teal
  palette.starts:
  - 0.0
  - 11.765
  - 28.236
  - 72.706
  - 96.471
  - 131.765
  - 143.765
  llm.model: always_yes
  llm.decoding: auto
  llm.max_new_tokens: 256
  llm.temperature: 0.0
  llm.top_p: 1.0
  llm.dtype: auto
  prompt.name: default
  task:
  - cycle
  llm: FunctionModel
