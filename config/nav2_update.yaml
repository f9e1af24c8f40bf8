# Nav2 beside update.launch.py. These are only the keys that differ: add them to your nav2_params.yaml.
# AMCL stays on the base map. On the current one it would confirm its own errors.
amcl:
  ros__parameters:
    map_topic: /map

global_costmap:
  global_costmap:
    ros__parameters:
      map_topic: /map_clean
      static_layer:
        map_topic: /map_clean
        map_subscribe_transient_local: true
