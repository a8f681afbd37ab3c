# The crowd's units. The scenes are laid out, and scored, for a radius of 0.5.
# To play with your own:  rabble demo crowd --print-rules > mine.yaml  and  rabble demo crowd --rules mine.yaml

archetypes:
  walker:
    components:
      Steering: {radius: 0.5, max_speed: 2}
      # Try Agility: {turn_rate: 90} here, while a scene runs.
