# Nav2 on the cleaned map. These are only the keys that differ: add them to your nav2_params.yaml.
# Leave the obstacle layers and the collision monitor on /scan, which still has the people in it.
amcl:
  ros__parameters:
    map_topic: /map_clean

global_costmap:
  global_costmap:
    ros__parameters:
      map_topic: /map_clean
      static_layer:
        map_topic: /map_clean
        map_subscribe_transient_local: true
