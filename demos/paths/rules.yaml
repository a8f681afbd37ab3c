# The squad that walks from the start to the goal. Its radius is chosen in the playground.
# To play with your own:  rabble demo paths --print-rules > mine.yaml  and  rabble demo paths --rules mine.yaml

archetypes:
  walker:
    components:
      Steering: {max_speed: 7}

tuning:
  Walk:
    squad_size: 6
    crossing: 30 # on a large map they speed up, to cross it in so many seconds
