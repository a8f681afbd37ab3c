"""What holds the panels: input, layout, the view of the game, and Dear ImGui on our renderer."""
