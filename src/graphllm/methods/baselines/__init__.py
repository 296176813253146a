"""Node classifiers to compare prompts with: GraphText, LLaGA, OFA, and two yardsticks."""
